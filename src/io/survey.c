#include "io/survey.h"

enum { INDIFFERENT, WANTS_AGGREGATION, FORBIDS_AGGREGATION }; // the highest prevails

enum {
    // Blocks of this size go to the file as fast without a detour.
    LARGE_BLOCK = 64 * 1024,
    // The rounds cover the whole span, which pays only if this fraction of it is data.
    SPARSEST = 4,
    SAMPLED_RUNS = 16,
};

static bool has_small_blocks(const fs_view *view, size_t position, size_t bytes) {
    fs_run runs[SAMPLED_RUNS];
    size_t blocks = 0, count = fs_datatype_runs(view->tile, position, &bytes, runs, SAMPLED_RUNS);
    while (count > 0) blocks += runs[--count].count;
    return blocks > 1 && bytes / blocks < LARGE_BLOCK;
}

fs_survey_answer fs_survey_answer_for(const fs_access *access) {
    static const fs_survey_answer veto = {.preference = FORBIDS_AGGREGATION};
    const fs_view *view = &access->file->view;
    size_t position = access->position, bytes = access->bytes;
    if (bytes > 0 && !fs_view_ascends(view, position, bytes)) return veto;
    if (bytes > 0 && !access->writes) {
        off_t size;
        if (fs_fbtl_size(&access->file->bytes, &size) != MPI_SUCCESS) return veto;
        bytes = fs_view_bytes_before(view, position, bytes, size);
    }
    if (bytes == 0) return (fs_survey_answer){0};
    return (fs_survey_answer){
        {fs_view_offset(view, position), fs_view_offset(view, position + bytes - 1) + 1},
        bytes,
        has_small_blocks(view, position, bytes) ? WANTS_AGGREGATION : INDIFFERENT};
}

bool fs_survey_favours_aggregation(const fs_survey_answer *answers, int ranks, fs_range *span) {
    unsigned __int128 bytes = 0, spanned = 0;
    size_t preference = INDIFFERENT;
    *span = (fs_range){INT64_MAX, 0};
    for (const fs_survey_answer *each = answers; each < answers + ranks; each++) {
        preference = FS_MAX(preference, each->preference);
        if (each->bytes == 0) continue;
        bytes += each->bytes;
        spanned += fs_range_length(each->span);
        *span = (fs_range){FS_MIN(span->low, each->span.low), FS_MAX(span->high, each->span.high)};
    }
    size_t length = fs_range_length(*span);
    return preference == WANTS_AGGREGATION && spanned > length && bytes * SPARSEST >= length;
}

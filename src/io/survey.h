// What the ranks tell each other before a collective access, and what they conclude from it.
#ifndef FS_IO_SURVEY_H
#define FS_IO_SURVEY_H

#include "io/access.h"

// Offsets in a file, without `high`.
typedef struct {
    off_t low, high;
} fs_range;

static inline size_t fs_range_length(fs_range range) {
    return range.low < range.high ? (size_t)(range.high - range.low) : 0;
}

static inline fs_range fs_range_overlap(fs_range a, fs_range b) {
    return (fs_range){FS_MAX(a.low, b.low), FS_MIN(a.high, b.high)};
}

static inline bool fs_ranges_meet(fs_range a, fs_range b) {
    return fs_range_length(fs_range_overlap(a, b)) > 0;
}

typedef struct {
    fs_range span;
    size_t bytes;      // a read's stop at the end of the file, so that no aggregator meets that
    size_t preference; // private
} fs_survey_answer;

fs_survey_answer fs_survey_answer_for(const fs_access *access);
// Whether small blocks of different ranks interleave densely. If so, *span holds them all.
bool fs_survey_favours_aggregation(const fs_survey_answer *answers, int ranks, fs_range *span);

#endif

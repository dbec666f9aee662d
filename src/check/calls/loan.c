#include "check/calls/loan.h"

#include "check/findings/clash.h"
#include "check/findings/finding.h"
#include "check/memory/record.h"
#include "core/checksum.h"
#include "osc/monitor/watch.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { MOST_LOANS = 1 << 18 };

struct fs_loan {
    fs_checked_target *target;
    const fs_site *site;
    fs_buffer buffer;
    uint64_t checksum;
    fs_loan **handle;
    TAILQ_ENTRY(fs_loan) link;
};

static size_t loans;

static uint64_t checksum_of(const fs_buffer *buffer) {
    size_t bytes = fs_buffer_bytes(buffer);
    if (fs_buffer_is_contiguous(buffer)) return XXH3_64bits(fs_buffer_start(buffer), bytes);
    char packed[4 * FS_KIB];
    uint64_t checksum = 0;
    for (size_t position = 0; position < bytes; position += sizeof packed) {
        size_t length = FS_MIN(bytes - position, sizeof packed);
        fs_buffer_pack(buffer, position, length, packed);
        checksum = XXH3_64bits_withSeed(packed, length, checksum);
    }
    return checksum;
}

static bool repeats(const fs_loan *one, const fs_loan *other) {
    return !one->handle && !other->handle && one->site == other->site &&
           one->checksum == other->checksum && one->buffer.base == other->buffer.base &&
           one->buffer.count == other->buffer.count && one->buffer.type == other->buffer.type;
}

void fs_loan_begin(fs_checked_target *target, const fs_site *site, const fs_buffer *buffer,
                   fs_loan **handle) {
    if (loans == MOST_LOANS) {
        fs_warn_of_forgetting("the contents of some origin buffers in a very long epoch");
        return;
    }
    fs_loan terms = {target, site, *buffer, checksum_of(buffer), handle};
    const fs_loan *last = TAILQ_LAST(&target->loans, fs_loan_list);
    if (last && repeats(last, &terms)) return;
    fs_loan *loan = FS_NEW(fs_loan);
    *loan = terms;
    if (handle) *handle = loan;
    fs_datatype_retain(buffer->type);
    TAILQ_INSERT_TAIL(&target->loans, loan, link);
    fs_checked_target_mark_used(target);
    loans++;
}

void fs_loan_drop_handle(fs_loan *loan) { loan->handle = NULL; }

void fs_loan_cancel(fs_loan *loan) {
    TAILQ_REMOVE(&loan->target->loans, loan, link);
    if (loan->handle) *loan->handle = NULL;
    fs_datatype_release(loan->buffer.type);
    free(loan);
    loans--;
}

static bool is_range_mapped(uintptr_t low, uintptr_t high) {
    uintptr_t start = low / fs_page_size() * fs_page_size();
    return msync((void *)start, high - start, MS_ASYNC) == 0;
}

// Freeing a large buffer unmaps it. A buffer with gaps is judged by its first and last bytes.
static bool is_mapped(const fs_buffer *buffer) {
    fs_span span = fs_span_of_buffer(buffer);
    if (fs_buffer_is_contiguous(buffer)) return is_range_mapped(span.low, span.high);
    return is_range_mapped(span.low, span.low + 1) && is_range_mapped(span.high - 1, span.high);
}

static void report_change(const fs_loan *loan) {
    const fs_site *operation = loan->site, *completion = fs_site_of_call(fs_osc_watched_call());
    fs_draft draft;
    if (!fs_draft_begin(&draft, FS_FINDING, operation, completion)) return;
    fprintf(draft.text, "the origin buffer of %s at %s changed before %s at %s completed it\n",
            operation->action, fs_site_line(operation).place, completion->action,
            fs_site_line(completion).place);
    fprintf(draft.text, "  the %zu bytes at %#" PRIxPTR ", which go to rank %d of %s\n",
            fs_buffer_bytes(&loan->buffer), fs_span_of_buffer(&loan->buffer).low,
            loan->target->rank, fs_checked_window_label(loan->target->window).chars);
    fs_draft_add_site(&draft, operation, "reads them as its origin buffer");
    fs_draft_add_site(&draft, completion, "completes it");
    fputs("  to order them, complete the operation before the buffer is written, freed or out of "
          "scope; a build with mpicc --check finds the store\n",
          draft.text);
    fs_draft_finish(&draft);
}

// A finding about the store itself says more.
void fs_loan_return(fs_loan *loan) {
    if ((!is_mapped(&loan->buffer) || checksum_of(&loan->buffer) != loan->checksum) &&
        !fs_site_has_clashed_at_origin(loan->site))
        report_change(loan);
    fs_loan_cancel(loan);
}

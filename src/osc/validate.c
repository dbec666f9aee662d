// A target trusts nothing in a step that arrives by message.
#include "osc/window.h"

static bool is_well_typed(const fs_osc_step *step) {
    if (step->verb >= FS_OSC_VERBS || step->op >= FS_OPS || step->runs > FS_OSC_STEP_RUNS ||
        step->bytes == 0 || step->bytes > FS_WIRE_STEP_BYTES)
        return false;
    if (!fs_osc_verb_is_atomic(step->verb)) return step->op == FS_OP_REPLACE;
    size_t size = fs_predefined_types[step->type].size;
    return size > 0 && step->bytes % size == 0 && fs_kernel_for(step->op, step->type) &&
           (step->verb != FS_OSC_COMPARE_SWAP || step->op == FS_OP_REPLACE);
}

// Checks the run's span if that is one stretch of the window, and otherwise each block.
static bool covers_run(fs_win *win, uintptr_t base, const fs_run *run) {
    uintptr_t first = base + (uintptr_t)run->offset, last;
    ptrdiff_t reach;
    if (__builtin_mul_overflow(run->stride, run->count - 1, &reach) ||
        __builtin_add_overflow(first, reach, &last))
        return false;
    uintptr_t low = FS_MIN(first, last), spread = FS_MAX(first, last) - low;
    if (spread <= PTRDIFF_MAX && fs_win_covers(win, low, spread + run->length)) return true;
    for (size_t block = 0; block < run->count; block++)
        if (!fs_win_covers(win, first + block * (uintptr_t)run->stride, run->length)) return false;
    return true;
}

bool fs_win_admits_step(fs_win *win, const fs_osc_step *step, const void *payload,
                        size_t payload_bytes) {
    if (!is_well_typed(step) ||
        payload_bytes != step->runs * sizeof(fs_run) + fs_osc_step_outbound(step))
        return false;
    if (step->runs == 0) return fs_win_covers(win, step->address, step->bytes);
    size_t left = step->bytes;
    for (const fs_run *run = payload, *end = run + step->runs; run < end; run++) {
        if (run->length == 0 || run->count == 0 || run->count > left / run->length ||
            !covers_run(win, step->address, run))
            return false;
        left -= run->count * run->length;
    }
    return left == 0;
}

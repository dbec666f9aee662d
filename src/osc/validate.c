// A target trusts nothing in a step, or a list, that arrives by message.
#include "osc/window.h"

#include "datatype/walk.h"

// No memory is larger, and sums of a few numbers below it cannot overflow.
#define FARTHEST ((ptrdiff_t)1 << 60)

static bool is_near(ptrdiff_t number) { return number > -FARTHEST && number < FARTHEST; }

// Finds the list's bounds, which the origin may have given loosely, or falsely.
static bool measure_list(const fs_encoded_list *list, ptrdiff_t *low, ptrdiff_t *high) {
    const ptrdiff_t *starts = list->numbers + list->count;
    *low = PTRDIFF_MAX;
    *high = PTRDIFF_MIN;
    for (size_t i = 0; i < list->count; i++) {
        if (!is_near(list->numbers[i]) ||
            (!list->length &&
             !(is_near(starts[i]) && is_near(starts[i + 1]) && starts[i] < starts[i + 1])))
            return false;
        ptrdiff_t length = list->length ? (ptrdiff_t)list->length : starts[i + 1] - starts[i];
        *low = FS_MIN(*low, list->numbers[i]);
        *high = FS_MAX(*high, list->numbers[i] + length);
    }
    return true;
}

bool fs_osc_admit_list(fs_list_cache *lists, int ranks, const void *payload, size_t payload_bytes) {
    const fs_encoded_list *list = payload;
    ptrdiff_t low, high;
    if (payload_bytes < sizeof *list || list->count == 0 || list->count > FS_SLICE_BLOCKS ||
        list->length > FARTHEST / FS_SLICE_BLOCKS ||
        payload_bytes != fs_encoded_list_bytes(list->count, list->length) ||
        fs_list_cache_find(lists, list->id) || !measure_list(list, &low, &high))
        return false;
    fs_encoded_list *kept = fs_list_cache_add(lists, ranks, list->id, payload_bytes, list);
    kept->low = low;
    kept->high = high;
    return true;
}

static bool is_well_typed(const fs_osc_step *step) {
    if (step->verb >= FS_OSC_VERBS || step->op >= FS_OPS || step->bytes == 0 ||
        step->bytes > FS_WIRE_STEP_BYTES)
        return false;
    if (!fs_osc_verb_is_atomic(step->verb)) return step->op == FS_OP_REPLACE;
    size_t size = fs_predefined_types[step->type].size;
    return size > 0 && step->bytes % size == 0 && fs_kernel_for(step->op, step->type) &&
           (step->verb != FS_OSC_COMPARE_SWAP || step->op == FS_OP_REPLACE);
}

static bool decode(const fs_osc_step *step, const fs_encoded_layout *layout,
                   const fs_list_cache *lists, fs_stretch *out) {
    if (step->layout_bytes < sizeof *layout || step->layout_bytes > FS_ENCODED_LAYOUT_MAX ||
        (step->layout_bytes - sizeof *layout) % sizeof(fs_loop) != 0 || layout->length >= FARTHEST)
        return false;
    const fs_encoded_list *list =
        layout->length ? NULL : fs_list_cache_find(lists, layout->list_id);
    if (!layout->length && !list) return false;
    fs_osc_step_decode(step, layout, list, out);
    return true;
}

static bool lies_in_its_layout(const fs_stretch *stretch) {
    size_t bytes = stretch->layout.list.bytes;
    for (unsigned i = 0; i < stretch->layout.depth; i++)
        if (__builtin_mul_overflow(bytes, stretch->layout.loops[i].count, &bytes)) return false;
    return bytes <= PTRDIFF_MAX && stretch->position < bytes &&
           stretch->bytes <= bytes - stretch->position;
}

// Checks the layout's span if that is all in the window, and otherwise each block.
static bool covers_blocks(fs_win *win, const fs_stretch *stretch) {
    uintptr_t low, high;
    if (!fs_layout_span(&stretch->layout, &low, &high)) return false;
    if (fs_win_covers(win, low, high - low)) return true;
    for (fs_block_walk walk = {.stretch = *stretch}; fs_block_walk_next(&walk);)
        if (!fs_win_covers(win, walk.address, walk.length)) return false;
    return true;
}

bool fs_win_admits_step(fs_win *win, const fs_list_cache *lists, const fs_osc_step *step,
                        const void *payload, size_t payload_bytes, fs_stretch *blocks) {
    if (!is_well_typed(step) || payload_bytes != step->layout_bytes + fs_osc_step_outbound(step))
        return false;
    if (step->layout_bytes == 0) return fs_win_covers(win, step->address, step->bytes);
    return decode(step, payload, lists, blocks) && lies_in_its_layout(blocks) &&
           covers_blocks(win, blocks);
}

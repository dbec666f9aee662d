#include "osc/pt2pt/validate.h"

#include "datatype/walk.h"
#include "osc/pt2pt/wire.h"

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

bool fs_pt2pt_admit_list(fs_target_half *half, const void *payload, size_t payload_bytes) {
    fs_list_cache *lists = &half->lists;
    const fs_encoded_list *list = payload;
    ptrdiff_t low, high;
    if (payload_bytes < sizeof *list || list->count == 0 || list->count > FS_SLICE_BLOCKS ||
        list->length > FARTHEST / FS_SLICE_BLOCKS ||
        payload_bytes != fs_encoded_list_bytes(list->count, list->length) ||
        fs_list_cache_find(lists, list->id) || !measure_list(list, &low, &high))
        return false;
    fs_encoded_list *kept =
        fs_list_cache_add(lists, half->link->ranks, list->id, payload_bytes, list);
    kept->low = low;
    kept->high = high;
    return true;
}

static bool is_well_typed(const fs_fragment *fragment, size_t most_bytes) {
    if (fragment->verb >= FS_OSC_VERBS || fragment->op >= FS_OPS || fragment->bytes == 0 ||
        fragment->bytes > most_bytes)
        return false;
    if (!fs_osc_verb_is_atomic(fragment->verb)) return fragment->op == FS_OP_REPLACE;
    size_t size = fs_predefined_types[fragment->type].size;
    return size > 0 && fragment->bytes % size == 0 && fs_kernel_for(fragment->op, fragment->type) &&
           (fragment->verb != FS_OSC_COMPARE_SWAP || fragment->op == FS_OP_REPLACE);
}

static bool decode(const fs_fragment *fragment, const fs_encoded_layout *layout,
                   const fs_list_cache *lists, fs_stretch *out) {
    if (fragment->layout_bytes < sizeof *layout || fragment->layout_bytes > FS_ENCODED_LAYOUT_MAX ||
        (fragment->layout_bytes - sizeof *layout) % sizeof(fs_loop) != 0 ||
        layout->length >= FARTHEST)
        return false;
    const fs_encoded_list *list =
        layout->length ? NULL : fs_list_cache_find(lists, layout->list_id);
    if (!layout->length && !list) return false;
    fs_fragment_decode(fragment, layout, list, out);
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
static bool covers_blocks(const fs_osc_host *host, fs_osc_link *link, const fs_stretch *stretch) {
    uintptr_t low, high;
    if (!fs_layout_span(&stretch->layout, &low, &high)) return false;
    if (host->covers(link, low, high - low)) return true;
    for (fs_block_walk walk = {.stretch = *stretch}; fs_block_walk_next(&walk);)
        if (!host->covers(link, walk.address, walk.length)) return false;
    return true;
}

bool fs_pt2pt_admits_fragment(const fs_osc_host *host, const fs_target_half *half,
                              const fs_fragment *fragment, const void *payload,
                              size_t payload_bytes, fs_stretch *blocks) {
    if (!is_well_typed(fragment, FS_WIRE_FRAGMENT_BYTES) ||
        payload_bytes != fragment->layout_bytes + fs_fragment_outbound(fragment))
        return false;
    if (fragment->layout_bytes == 0)
        return host->covers(half->link, fragment->address, fragment->bytes);
    return decode(fragment, payload, &half->lists, blocks) && lies_in_its_layout(blocks) &&
           covers_blocks(host, half->link, blocks);
}

bool fs_pt2pt_admits_staged(const fs_osc_host *host, const fs_target_half *half,
                            const fs_fragment *fragment) {
    return fragment->verb == FS_OSC_ACCUMULATE && fragment->layout_bytes == 0 &&
           is_well_typed(fragment, FS_MTL_STAGE_BYTES) &&
           host->covers(half->link, fragment->address, fragment->bytes);
}

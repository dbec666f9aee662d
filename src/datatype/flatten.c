#include "datatype/flatten.h"

#include "datatype/listing.h"
#include "datatype/walk.h"

#include <stdlib.h>

enum {
    // A type with more blocks for each part is not listed. Its parts are then long enough to repay
    // their being found one by one, and no list is much larger than the description that it is
    // from.
    BLOCKS_PER_PART = 32,
    // Equal blocks move faster than unequal ones, so merging must leave this many times fewer.
    WORTH_UNEQUAL_BLOCKS = 4,
};

// Blocks, as they are gathered for a list. All that decides the list's form is found in the same
// pass.
typedef struct {
    ptrdiff_t *offsets, *starts;
    size_t count, bytes;
    size_t touching; // how many begin where the one before ends
    uintptr_t end;   // of the last
    size_t shortest;
} draft;

static bool is_one_block(const fs_part *part) {
    return part->type->is_block &&
           (part->count == 1 || part->stride == (ptrdiff_t)part->type->size);
}

FS_ALWAYS_INLINE void add_block(draft *blocks, uintptr_t offset, size_t length) {
    blocks->touching += blocks->count > 0 && offset == blocks->end;
    blocks->end = offset + length;
    blocks->shortest = FS_MIN(blocks->shortest, length);
    blocks->offsets[blocks->count++] = (ptrdiff_t)offset;
    blocks->starts[blocks->count] = (ptrdiff_t)(blocks->bytes += length);
}

// The draft goes by value, so that it can stay in registers for the parts that are one block.
static FS_NOINLINE draft with_scattered_part(draft blocks, const fs_part *part, size_t bytes) {
    fs_block_walk walk = {.stretch.bytes = bytes};
    fs_part_layout(part, 0, &walk.stretch.layout);
    while (fs_block_walk_next(&walk)) add_block(&blocks, walk.address, walk.length);
    return blocks;
}

static draft gather_blocks(const fs_datatype *type, ptrdiff_t *numbers) {
    draft blocks = {numbers, numbers + type->blocks, .shortest = SIZE_MAX};
    blocks.starts[0] = 0;
    const fs_listing *listing = type->listing;
    if (listing) {
        for (size_t i = 0; i < listing->blocks.count; i++)
            add_block(&blocks,
                      (uintptr_t)listing->blocks.offsets[i] + (uintptr_t)listing->element->true_lb,
                      fs_listing_length(listing, i));
        return blocks;
    }
    for (const fs_part *part = type->parts, *end = part + type->part_count; part < end; part++) {
        size_t bytes = part->count * part->type->size;
        if (is_one_block(part))
            add_block(&blocks, (uintptr_t)part->offset + (uintptr_t)part->type->true_lb, bytes);
        else
            blocks = with_scattered_part(blocks, part, bytes);
    }
    return blocks;
}

static size_t length_of(const draft *blocks, size_t index) {
    return (size_t)(blocks->starts[index + 1] - blocks->starts[index]);
}

static bool are_equal(const draft *blocks) {
    return blocks->shortest * blocks->count == blocks->bytes;
}

static bool are_evenly_spaced(const fs_block_list *list) {
    const ptrdiff_t *offsets = list->offsets;
    for (size_t i = 2; i < list->count; i++)
        if (offsets[i] - offsets[i - 1] != offsets[1] - offsets[0]) return false;
    return true;
}

static bool is_worth_merging(size_t count, size_t touching, bool is_equal) {
    size_t left = count - touching;
    return left < count && (left == 1 || left * WORTH_UNEQUAL_BLOCKS <= count || !is_equal);
}

// Blocks that touch lie equally far from their places in the stream. They may touch at random, so
// the loop has no branch on that.
static void merge(draft *blocks) {
    ptrdiff_t *offsets = blocks->offsets, *starts = blocks->starts;
    size_t kept = 1, last_shift = (size_t)offsets[0];
    for (size_t i = 1, count = blocks->count; i < count; i++) {
        size_t shift = (size_t)offsets[i] - (size_t)starts[i];
        offsets[kept] = offsets[i];
        starts[kept] = starts[i];
        kept += shift != last_shift;
        last_shift = shift;
    }
    blocks->starts[kept] = blocks->starts[blocks->count];
    blocks->count = kept;
    blocks->shortest = SIZE_MAX;
    for (size_t i = 0; i < kept; i++)
        blocks->shortest = FS_MIN(blocks->shortest, length_of(blocks, i));
}

// Returns whether the layout borrows the list's arrays.
static bool lay_out(const fs_block_list *list, uintptr_t origin, fs_layout *out) {
    static uint64_t next_id = FS_FIRST_LIST_ID;
    if (list->length && are_evenly_spaced(list)) {
        *out = (fs_layout){origin + (uintptr_t)list->offsets[0], FS_ONE_BLOCK(list->length)};
        if (list->count > 1)
            fs_layout_repeat(out, list->count, list->offsets[1] - list->offsets[0]);
        return false;
    }
    *out = (fs_layout){origin, *list};
    out->list.id = next_id;
    next_id += list->count;
    return true;
}

// Without the memory for a list, the type is only slower.
static bool list_blocks(fs_datatype *type, fs_layout *out) {
    ptrdiff_t *numbers = malloc((2 * type->blocks + 1) * sizeof *numbers);
    if (!numbers) return false;
    draft blocks = gather_blocks(type, numbers);
    assert(blocks.count > 0);
    if (is_worth_merging(blocks.count, blocks.touching, are_equal(&blocks))) merge(&blocks);

    bool is_equal = are_equal(&blocks);
    fs_block_list list = {.count = blocks.count,
                          .length = is_equal ? length_of(&blocks, 0) : 0,
                          .offsets = blocks.offsets,
                          .starts = is_equal ? NULL : blocks.starts,
                          .bytes = type->size,
                          .low = type->true_lb,
                          .high = type->true_lb + type->true_extent};
    if (lay_out(&list, 0, out))
        type->own_list = numbers;
    else
        free(numbers);
    return true;
}

// The kernels take two levels at once, so a few blocks in two levels are better off as one list.
static bool is_better_listed(const fs_layout *layout) {
    return layout->depth + (layout->list.offsets != NULL) > 1 &&
           fs_layout_blocks(layout) <= BLOCKS_PER_PART;
}

// The layout of a type of one part is that part's, unless that has too many loops.
static bool nest(const fs_part *part, fs_layout *out) {
    fs_part_layout(part, 0, out);
    return out->depth < FS_LAYOUT_LOOPS && !is_better_listed(out);
}

static bool flatten_parts(fs_datatype *type, fs_layout *out) {
    bool are_parts_flat = type->part_count > 0;
    size_t blocks = 0;
    for (const fs_part *part = type->parts; part < type->parts + type->part_count; part++) {
        are_parts_flat &= part->type->layout != NULL;
        blocks += is_one_block(part) ? 1 : part->count * part->type->blocks;
    }
    type->blocks = blocks;
    return are_parts_flat &&
           ((type->part_count == 1 && nest(type->parts, out)) ||
            (type->blocks <= type->part_count * BLOCKS_PER_PART && list_blocks(type, out)));
}

static void flatten_listing(fs_datatype *type, fs_layout *out) {
    const fs_listing *listing = type->listing;
    const fs_block_list *list = &listing->blocks;
    type->blocks = list->count;
    if (!is_worth_merging(list->count, listing->touching, list->length) || !list_blocks(type, out))
        lay_out(list, (uintptr_t)listing->element->true_lb, out);
}

void fs_datatype_flatten(fs_datatype *type, fs_layout *storage) {
    if (type->listing)
        flatten_listing(type, storage);
    else if (!flatten_parts(type, storage))
        return;
    type->layout = storage;
    type->is_block = fs_layout_is_block(type->layout);
    type->blocks = fs_layout_blocks(type->layout);
}

// The flat form of a datatype: nested strided loops around a list of blocks. The list is a single
// block, equal blocks at given offsets, or unequal ones. Every copy and reduction works on these.
#ifndef FS_DATATYPE_LAYOUT_H
#define FS_DATATYPE_LAYOUT_H

#include "core/base.h"

typedef struct {
    size_t count;
    ptrdiff_t stride;
} fs_loop;

// It borrows its arrays. No block is empty.
typedef struct {
    size_t count;
    size_t length;            // of each block, or 0 if they differ
    const ptrdiff_t *offsets; // NULL if there is one block, at offset 0
    // If they differ: where each starts in a packed stream, and then where the last one ends.
    const ptrdiff_t *starts;
    size_t bytes;        // of all the blocks
    ptrdiff_t low, high; // no block reaches outside these offsets
    // With `offsets`: a number that this process gives to no other list. Those that follow it, one
    // for each block, are for the slices that start there.
    uint64_t id;
} fs_block_list;

#define FS_ONE_BLOCK(size)                                                                         \
    { .count = 1, .length = (size), .bytes = (size), .high = (ptrdiff_t)(size) }

// A type uses one less, so that an array of it is flat too.
enum { FS_LAYOUT_LOOPS = 5 };

typedef struct {
    uintptr_t origin; // of the first pass over the list: an offset in a type, else an address
    fs_block_list list;
    unsigned depth;
    fs_loop loops[FS_LAYOUT_LOOPS]; // the innermost first; each has a count of at least 2
} fs_layout;

static inline bool fs_layout_is_block(const fs_layout *layout) {
    return layout->depth == 0 && !layout->list.offsets;
}

// Turns a layout into `count` (> 0) copies of itself, `stride` apart. That adds at most one loop.
static inline void fs_layout_repeat(fs_layout *layout, size_t count, ptrdiff_t stride) {
    if (count == 1) return;
    fs_loop *outermost = layout->depth ? &layout->loops[layout->depth - 1] : NULL;
    ptrdiff_t period;
    if (fs_layout_is_block(layout) && stride == (ptrdiff_t)layout->list.length)
        layout->list = (fs_block_list)FS_ONE_BLOCK(count * layout->list.length);
    else if (outermost && !__builtin_mul_overflow(outermost->count, outermost->stride, &period) &&
             period == stride)
        outermost->count *= count;
    else
        layout->loops[layout->depth++] = (fs_loop){count, stride};
}

static inline size_t fs_layout_blocks(const fs_layout *layout) {
    size_t blocks = layout->list.count;
    for (unsigned i = 0; i < layout->depth; i++) blocks *= layout->loops[i].count;
    return blocks;
}

// The lowest address that it may touch, and one past the highest. Returns false if they overflow.
bool fs_layout_span(const fs_layout *layout, uintptr_t *low, uintptr_t *high);

// Blocks that are evenly spaced or, if `offsets` is not NULL, at those offsets from `address`.
typedef struct {
    uintptr_t address;
    ptrdiff_t stride;
    const ptrdiff_t *offsets;
} fs_series;

FS_ALWAYS_INLINE uintptr_t fs_series_at(const fs_series *series, size_t index) {
    return series->address + (series->offsets ? (uintptr_t)series->offsets[index]
                                              : index * (uintptr_t)series->stride);
}

// What the kernels take at once: evenly spaced rows of blocks, all alike.
typedef struct {
    fs_series blocks;        // of the first row
    size_t count, length;    // as in a list
    const ptrdiff_t *starts; // as in a list
    size_t row_bytes;
    fs_loop rows;
} fs_block_grid;

static inline size_t fs_block_grid_bytes(const fs_block_grid *grid) {
    return grid->rows.count * grid->row_bytes;
}

static inline size_t fs_block_grid_length(const fs_block_grid *grid, size_t block) {
    return grid->starts ? (size_t)(grid->starts[block + 1] - grid->starts[block]) : grid->length;
}

// A row is a pass over the list or, where that is one block, over the innermost loop. Returns the
// innermost loop that is left.
static inline const fs_loop *fs_layout_first_row(const fs_layout *layout, fs_block_grid *out) {
    const fs_block_list *list = &layout->list;
    const fs_loop *loop = layout->loops;
    *out = (fs_block_grid){{layout->origin, 0, list->offsets},
                           list->count,
                           list->length,
                           list->starts,
                           list->bytes,
                           {1, 0}};
    if (list->offsets || layout->depth == 0) return loop;
    out->blocks.stride = loop->stride;
    out->count = loop->count;
    out->row_bytes *= loop->count;
    return loop + 1;
}

// `bytes` bytes of a layout's packed stream, from `position` on.
typedef struct {
    fs_layout layout;
    size_t position, bytes;
} fs_stretch;

// The largest grid at the start of a stretch that is not empty.
void fs_stretch_first_grid(const fs_stretch *stretch, fs_block_grid *out);

// Takes that grid off the stretch, or returns false if nothing is left.
static inline bool fs_stretch_take_grid(fs_stretch *stretch, fs_block_grid *out) {
    if (stretch->bytes == 0) return false;
    fs_stretch_first_grid(stretch, out);
    stretch->position += fs_block_grid_bytes(out);
    stretch->bytes -= fs_block_grid_bytes(out);
    return true;
}

// About how many blocks it has.
static inline size_t fs_stretch_blocks(const fs_stretch *stretch) {
    const fs_block_list *list = &stretch->layout.list;
    return (stretch->bytes - 1) / (list->length ? list->length : list->bytes / list->count) + 1;
}

// For sending a stretch: each of these shortens it, if need be, until its list has at most
// FS_SLICE_BLOCKS blocks. It keeps at least two, so an element with padding inside stays whole.
enum { FS_SLICE_BLOCKS = 513 };
// This one leaves out the blocks that the stretch does not touch.
void fs_stretch_slice_tightly(fs_stretch *stretch);
// This one cuts a list at the same places for every stretch, so that its slices can be cached.
void fs_stretch_slice_evenly(fs_stretch *stretch);

#endif

// From positions in a layout's packed stream to its blocks.
#include "datatype/layout.h"

bool fs_layout_span(const fs_layout *layout, uintptr_t *low, uintptr_t *high) {
    ptrdiff_t below = layout->list.low, above = layout->list.high;
    for (const fs_loop *loop = layout->loops; loop < layout->loops + layout->depth; loop++) {
        ptrdiff_t reach, *bound = loop->stride < 0 ? &below : &above;
        if (__builtin_mul_overflow(loop->count - 1, loop->stride, &reach) ||
            __builtin_add_overflow(*bound, reach, bound))
            return false;
    }
    *low = layout->origin + (uintptr_t)below;
    *high = layout->origin + (uintptr_t)above;
    return *low < *high;
}

// The rows from the one that holds the stretch's start to the end of their loop. Returns how far
// into the first of them the stretch starts.
FS_ALWAYS_INLINE size_t find_rows(const fs_stretch *stretch, fs_block_grid *out) {
    const fs_layout *layout = &stretch->layout;
    const fs_loop *loop = fs_layout_first_row(layout, out), *end = layout->loops + layout->depth;
    if (loop < end) out->rows = *loop;
    if (stretch->position < out->row_bytes) return stretch->position;
    size_t row = stretch->position / out->row_bytes;
    out->rows.count -= row % out->rows.count;
    for (; row > 0 && loop < end; row /= loop->count, loop++)
        out->blocks.address += row % loop->count * (uintptr_t)loop->stride;
    return stretch->position % out->row_bytes;
}

static size_t start_of(const fs_block_grid *row, size_t block) {
    return row->starts ? (size_t)(row->starts[block] - row->starts[0]) : block * row->length;
}

// The block that holds this byte of a row; from the row's end on, the count of its blocks.
static size_t block_at(const fs_block_grid *row, size_t position) {
    if (position >= row->row_bytes) return row->count;
    if (!row->starts) return position / row->length;
    size_t low = 0, high = row->count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (start_of(row, middle) <= position)
            low = middle;
        else
            high = middle;
    }
    return low;
}

static void keep_blocks(fs_block_grid *row, size_t first, size_t end) {
    row->row_bytes = start_of(row, end) - start_of(row, first);
    row->count = end - first;
    row->blocks.address += first * (uintptr_t)row->blocks.stride;
    if (row->blocks.offsets) row->blocks.offsets += first;
    if (row->starts) row->starts += first;
}

// Leaves the whole blocks that lie in a range of the row, or else what the range has of its first.
static void cut_row(fs_block_grid *row, size_t position, size_t bytes) {
    size_t first = block_at(row, position), skipped = position - start_of(row, first);
    size_t length = fs_block_grid_length(row, first) - skipped;
    row->rows.count = 1;
    if (skipped == 0 && length <= bytes) {
        keep_blocks(row, first, block_at(row, position + bytes));
        return;
    }
    row->blocks = (fs_series){fs_series_at(&row->blocks, first) + skipped};
    row->count = 1;
    row->length = row->row_bytes = FS_MIN(length, bytes);
    row->starts = NULL;
}

void fs_stretch_first_grid(const fs_stretch *stretch, fs_block_grid *out) {
    size_t skipped = find_rows(stretch, out);
    if (skipped > 0 || stretch->bytes < out->row_bytes)
        cut_row(out, skipped, stretch->bytes);
    else if (stretch->bytes < fs_block_grid_bytes(out))
        out->rows.count = stretch->bytes / out->row_bytes;
}

// Makes the stretch one of some blocks of the row in which it starts, `position` bytes in.
static void slice(fs_stretch *stretch, fs_block_grid *row, size_t position, size_t first,
                  size_t end) {
    fs_block_list *list = &stretch->layout.list;
    stretch->position = position - start_of(row, first);
    keep_blocks(row, first, FS_MIN(FS_MIN(end, first + FS_SLICE_BLOCKS), row->count));
    stretch->bytes = FS_MIN(stretch->bytes, row->row_bytes - stretch->position);
    stretch->layout.origin = row->blocks.address;
    stretch->layout.depth = 0;
    list->count = row->count;
    list->offsets = row->blocks.offsets;
    list->starts = row->starts;
    list->bytes = row->row_bytes;
    list->id += first;
}

void fs_stretch_slice_tightly(fs_stretch *stretch) {
    const fs_block_list *list = &stretch->layout.list;
    if (!list->offsets || (list->count <= FS_SLICE_BLOCKS && stretch->bytes >= list->bytes)) return;
    fs_block_grid row;
    size_t position = find_rows(stretch, &row);
    slice(stretch, &row, position, block_at(&row, position),
          block_at(&row, position + stretch->bytes - 1) + 1);
}

// Each slice ends with the first block of the next.
void fs_stretch_slice_evenly(fs_stretch *stretch) {
    if (stretch->layout.list.count <= FS_SLICE_BLOCKS) return;
    fs_block_grid row;
    size_t position = find_rows(stretch, &row), block = block_at(&row, position);
    slice(stretch, &row, position, block - block % (FS_SLICE_BLOCKS - 1), row.count);
}

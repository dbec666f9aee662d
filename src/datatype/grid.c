// A kernel is fastest on a long series of equal blocks. A grid is usually such a series for each
// row; but an array of structures, or a transposed matrix, is better taken by its columns.
#include "datatype/grid.h"

#include "datatype/series.h"

#include <stdlib.h>

enum {
    NARROW_ROW_BLOCKS = 8,
    // The columns of a band of rows are taken in turn, while the band is in the first-level cache.
    BAND_ROWS = 128,
    BAND_BYTES = 8 * 1024,
    CACHE_WAYS = 8,
    CACHE_WAY_BYTES = 4096,
    TRANSPOSED_BAND_BYTES = 2 * FS_CACHE_LINE,
};

// What is done to each block. Without kernels, it is a copy.
typedef struct {
    const fs_kernels_of_op *kernels;
    size_t element_bytes;
} action;

FS_ALWAYS_INLINE void reduce_block(action work, uintptr_t inout, uintptr_t in, size_t length) {
    work.kernels->on_array((void *)inout, (const void *)in, length / work.element_bytes);
}

FS_ALWAYS_INLINE void do_series(action work, const fs_series *to, const fs_series *from,
                                size_t length, size_t count) {
    if (!work.kernels)
        fs_series_copy(to, from, length, count);
    else if (length < FS_SERIES_BLOCK_BYTES)
        work.kernels->on_series(to, from, length / work.element_bytes, count);
    else
        for (size_t i = 0; i < count; i++)
            reduce_block(work, fs_series_at(to, i), fs_series_at(from, i), length);
}

FS_ALWAYS_INLINE void do_row(action work, const fs_block_grid *shape, const fs_series *targets,
                             const fs_series *sources) {
    if (!shape->starts)
        do_series(work, targets, sources, shape->length, shape->count);
    else if (!work.kernels)
        fs_series_copy_unequal(targets, sources, shape->starts, shape->count);
    else if (shape->row_bytes < shape->count * FS_SERIES_BLOCK_BYTES)
        work.kernels->on_unequal(targets, (const void *)fs_series_at(sources, 0), shape->starts,
                                 shape->count);
    else
        for (size_t i = 0; i < shape->count; i++)
            reduce_block(work, fs_series_at(targets, i), fs_series_at(sources, i),
                         fs_block_grid_length(shape, i));
}

// Copying what the caller has just stored stalls, so the first row does without.
FS_ALWAYS_INLINE void do_by_rows(action work, const fs_block_grid *to, const fs_block_grid *from) {
    if (!work.kernels && to->rows.count > 1 &&
        fs_series_try_rows(&to->blocks, &from->blocks, to->length, to->count,
                           &(fs_series_rows){to->rows.count, to->rows.stride, from->rows.stride}))
        return;
    do_row(work, to, &to->blocks, &from->blocks);
    if (to->rows.count == 1) return;
    fs_series targets = to->blocks, sources = from->blocks;
    for (size_t row = 1; row < to->rows.count; row++) {
        targets.address += (uintptr_t)to->rows.stride;
        sources.address += (uintptr_t)from->rows.stride;
        do_row(work, to, &targets, &sources);
    }
}

FS_ALWAYS_INLINE fs_series column_of(const fs_block_grid *grid, size_t block, size_t first_row) {
    return (fs_series){fs_series_at(&grid->blocks, block) + first_row * (size_t)grid->rows.stride,
                       grid->rows.stride};
}

FS_ALWAYS_INLINE void do_by_columns(action work, const fs_block_grid *to, const fs_block_grid *from,
                                    size_t band) {
    for (size_t row = 0; row < to->rows.count; row += band) {
        for (size_t block = 0; block < to->count; block++) {
            fs_series targets = column_of(to, block, row), sources = column_of(from, block, row);
            do_series(work, &targets, &sources, fs_block_grid_length(to, block),
                      FS_MIN(band, to->rows.count - row));
        }
    }
}

static size_t row_distance(const fs_block_grid *grid) { return (size_t)labs(grid->rows.stride); }

// Whether each row ends before the next starts.
static bool has_separate_rows(const fs_block_grid *grid) {
    ptrdiff_t low = 0, high = 0;
    for (size_t block = 0; block < grid->count; block++) {
        ptrdiff_t start =
            (ptrdiff_t)(fs_series_at(&grid->blocks, block) - fs_series_at(&grid->blocks, 0));
        low = FS_MIN(low, start);
        high = FS_MAX(high, start + (ptrdiff_t)fs_block_grid_length(grid, block));
    }
    return (size_t)(high - low) <= row_distance(grid);
}

// How many lines at this stride fit the first-level cache. A multiple of a large power of two uses
// only some of its sets.
static size_t lines_cached(ptrdiff_t stride) {
    size_t period = (size_t)stride & -(size_t)stride;
    return CACHE_WAYS * CACHE_WAY_BYTES / FS_MAX(FS_MIN(period, CACHE_WAY_BYTES), FS_CACHE_LINE);
}

// Whether the rows lie side by side between one block and the next, so that no two share a byte.
static bool has_interleaved_rows(const fs_block_grid *grid) {
    return !grid->blocks.offsets && row_distance(grid) >= grid->length &&
           (size_t)labs(grid->blocks.stride) >= grid->rows.count * row_distance(grid);
}

// Whether each row would fetch again the cache lines of the one before.
static bool is_transposed(const fs_block_grid *grid) {
    return has_interleaved_rows(grid) && row_distance(grid) <= FS_CACHE_LINE / 4 &&
           grid->count > lines_cached(grid->blocks.stride) / 2;
}

// Blocks that overlap in the destination are always written in their order, so these two see to it
// that there are none.

static bool is_narrow(const fs_block_grid *to) {
    return to->count <= NARROW_ROW_BLOCKS && to->rows.count > to->count &&
           (has_interleaved_rows(to) || has_separate_rows(to));
}

// Or NULL.
static const fs_block_grid *transposed_side(const fs_block_grid *to, const fs_block_grid *from) {
    if (to->rows.count < NARROW_ROW_BLOCKS) return NULL;
    if (is_transposed(to)) return to;
    return is_transposed(from) && !to->blocks.offsets && to->blocks.stride > 0 &&
                   to->count * (size_t)to->blocks.stride <= row_distance(to)
               ? from
               : NULL;
}

// The same evenly spaced blocks, with rows for columns.
static fs_block_grid flipped(const fs_block_grid *grid) {
    return (fs_block_grid){{grid->blocks.address, grid->rows.stride},
                           grid->rows.count,
                           grid->length,
                           .row_bytes = grid->rows.count * grid->length,
                           .rows = {grid->count, grid->blocks.stride}};
}

// A band keeps a line in use for each of its rows on one side. It runs in the direction in which
// more such lines fit the cache.
FS_ALWAYS_INLINE void do_transposed(action work, const fs_block_grid *to, const fs_block_grid *from,
                                    const fs_block_grid *transposed) {
    const fs_block_grid *other = transposed == to ? from : to;
    size_t across =
        FS_MIN(TRANSPOSED_BAND_BYTES / row_distance(transposed), lines_cached(other->rows.stride));
    size_t along = FS_MIN(BAND_ROWS, lines_cached(transposed->blocks.stride) / 2);
    if (other->blocks.offsets || along <= across) {
        do_by_columns(work, to, from, across);
        return;
    }
    fs_block_grid flipped_to = flipped(to), flipped_from = flipped(from);
    do_by_columns(work, &flipped_to, &flipped_from, along);
}

FS_ALWAYS_INLINE void do_grid(action work, const fs_block_grid *to, const fs_block_grid *from) {
    const fs_block_grid *transposed;
    if (to->rows.count > 2 && is_narrow(to))
        do_by_columns(work, to, from, FS_MAX(FS_MIN(BAND_ROWS, BAND_BYTES / to->row_bytes), 1));
    else if ((transposed = transposed_side(to, from)))
        do_transposed(work, to, from, transposed);
    else
        do_by_rows(work, to, from);
}

void fs_block_grid_copy(const fs_block_grid *to, const fs_block_grid *from) {
    do_grid((action){0}, to, from);
}

void fs_block_grid_reduce(const fs_block_grid *inout, const fs_block_grid *in,
                          const fs_kernels_of_op *kernels, size_t element_bytes) {
    do_grid((action){kernels, element_bytes}, inout, in);
}

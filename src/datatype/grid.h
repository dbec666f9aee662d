// Copying or reducing one grid into another of the same shape. Private to this folder.
#ifndef FS_DATATYPE_GRID_H
#define FS_DATATYPE_GRID_H

#include "datatype/reduce.h"

// The grid of this shape that has no gaps.
static inline fs_block_grid fs_block_grid_packed(const fs_block_grid *shape, const void *packed) {
    fs_block_grid grid = *shape;
    grid.blocks = shape->starts ? (fs_series){(uintptr_t)packed - (uintptr_t)shape->starts[0],
                                              .offsets = shape->starts}
                                : (fs_series){(uintptr_t)packed, (ptrdiff_t)shape->length};
    grid.rows.stride = (ptrdiff_t)shape->row_bytes;
    return grid;
}

void fs_block_grid_copy(const fs_block_grid *to, const fs_block_grid *from);
// `in` is packed, and every block holds whole elements of `element_bytes`.
void fs_block_grid_reduce(const fs_block_grid *inout, const fs_block_grid *in,
                          const fs_kernels_of_op *kernels, size_t element_bytes);

#endif

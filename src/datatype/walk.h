// Walks contiguous blocks, for code that has to handle each one by itself.
#ifndef FS_DATATYPE_WALK_H
#define FS_DATATYPE_WALK_H

#include "datatype/datatype.h"

#include <sys/uio.h>

// Start one as {buffer, bytes}, or with only `stretch` set. After each step, `address`, `position`
// and `length` describe a block.
typedef struct {
    const fs_buffer *buffer;
    size_t bytes;
    uintptr_t address;
    size_t position, length;

    fs_stretch stretch; // what follows the grid
    fs_block_grid grid; // its rows are used up as the walk passes them
    size_t block;       // the next of its first row
} fs_block_walk;

static inline bool fs_block_walk_next(fs_block_walk *walk) {
    fs_block_grid *grid = &walk->grid;
    walk->position += walk->length;
    if (grid->rows.count == 0) {
        if (walk->stretch.bytes == 0 && walk->position < walk->bytes)
            fs_buffer_stretch(walk->buffer, walk->position, walk->bytes - walk->position,
                              &walk->stretch);
        if (!fs_stretch_take_grid(&walk->stretch, grid)) return false;
    }
    walk->address = fs_series_at(&grid->blocks, walk->block);
    walk->length = fs_block_grid_length(grid, walk->block);
    if (++walk->block == grid->count) {
        walk->block = 0;
        grid->blocks.address += (uintptr_t)grid->rows.stride;
        grid->rows.count--;
    }
    return true;
}

// Lists up to `most` blocks of the *bytes bytes from `position`, and lowers *bytes to what they
// hold.
static inline size_t fs_buffer_list_blocks(const fs_buffer *buffer, size_t position, size_t *bytes,
                                           struct iovec *blocks, size_t most) {
    fs_block_walk walk = {buffer, position + *bytes, .position = position};
    size_t count = 0;
    for (*bytes = 0; count < most && fs_block_walk_next(&walk); *bytes += walk.length)
        blocks[count++] = (struct iovec){(void *)walk.address, walk.length};
    return count;
}

#endif

// Walks the contiguous blocks of a buffer, for code that has to handle each one by itself.
#ifndef FS_OSC_BLOCKS_H
#define FS_OSC_BLOCKS_H

#include "datatype/datatype.h"

// Start one as {buffer, bytes}; after each step the next three members describe a block.
typedef struct {
    const fs_buffer *buffer;
    size_t bytes;
    uintptr_t address;
    size_t position, length;

    fs_run runs[16];
    size_t run_count, run, block;
} fs_blocks;

static inline bool fs_blocks_next(fs_blocks *walk) {
    walk->position += walk->length;
    if (walk->position == walk->bytes) return false;
    if (walk->run == walk->run_count) {
        size_t left = walk->bytes - walk->position;
        walk->run_count = fs_datatype_runs(walk->buffer->type, walk->position, &left, walk->runs,
                                           FS_LENGTH(walk->runs));
        walk->run = 0;
    }
    const fs_run *run = &walk->runs[walk->run];
    walk->address =
        walk->buffer->base + (uintptr_t)run->offset + walk->block * (uintptr_t)run->stride;
    walk->length = run->length;
    if (++walk->block == run->count) {
        walk->block = 0;
        walk->run++;
    }
    return true;
}

#endif

// The heap's blocks that the user gets. In a program that was built with AddressSanitizer, each has
// a poisoned margin on both sides, and stays poisoned and out of use for a while after it is freed.
// Otherwise there are no margins. Engine lock.
#ifndef FS_CORE_USER_BLOCK_H
#define FS_CORE_USER_BLOCK_H

#include "core/base.h"

// The offsets in a block.
typedef struct {
    size_t start, end; // of the user's bytes
    size_t total;
} fs_user_layout;

// The start keeps the block's `alignment`.
fs_user_layout fs_user_layout_of(size_t bytes, size_t alignment);

// Takes a block, or a view of a peer's, and returns where the user's bytes start.
void *fs_user_block_open(void *block, fs_user_layout layout);
// These take that address. The first takes over the caller's reference on the block.
void fs_user_block_free(void *start);
void fs_user_block_close_view(void *start);

// Gives the freed blocks back to the heap. Returns whether there were any.
bool fs_user_blocks_drop_freed(void);
// Before the heap ends. Poison would outlast the mappings.
void fs_user_blocks_finalize(void);

#endif

// Small blocks come from pools: arenas that are cut into equal slots.
#ifndef FS_CORE_HEAP_POOL_H
#define FS_CORE_HEAP_POOL_H

#include "core/heap/arena.h"

// No other arena has this size, so peers know a pool by it.
#define FS_POOL_BYTES (2 * FS_MIB)
#define FS_POOL_LARGEST_SLOT (256 * FS_KIB)

int fs_pool_allocate(size_t bytes, size_t alignment, fs_heap_block *out);
// The count of references to the slot that holds the whole range, or NULL if none does.
uint32_t *fs_pool_references(const fs_arena *arena, const void *address, size_t bytes);
void fs_pool_release(fs_arena *arena, const void *address);

// Gives back what is kept for reuse, and returns whether there was anything.
bool fs_pools_trim(void);
void fs_pools_finalize(void);

#endif

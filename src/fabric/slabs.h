// Hands out room in a pool of registered memory. Room is cut from the current slab, and a slab is
// free again once all of its room is back.
#ifndef FS_FABRIC_SLABS_H
#define FS_FABRIC_SLABS_H

#include "core/base.h"

// 2 MiB in all, since the limit on locked memory is often 8.
enum { FS_SLABS = 32, FS_SLAB_BYTES = 64 * 1024, FS_SLAB_POOL_BYTES = FS_SLABS * FS_SLAB_BYTES };

typedef struct {
    char *base; // the rest starts as zero
    unsigned pieces_out[FS_SLABS];
    size_t current, used;
} fs_slabs;

static inline bool fs_slabs_make_room(fs_slabs *pool, size_t bytes) {
    if (pool->pieces_out[pool->current] == 0) pool->used = 0;
    if (pool->used + bytes <= FS_SLAB_BYTES) return true;
    for (size_t slab = 0; slab < FS_SLABS; slab++) {
        if (pool->pieces_out[slab] > 0) continue;
        pool->current = slab;
        pool->used = 0;
        return true;
    }
    return false;
}

// The most that can be taken now.
static inline size_t fs_slabs_room(const fs_slabs *pool) { return FS_SLAB_BYTES - pool->used; }

static inline char *fs_slabs_next(const fs_slabs *pool) {
    return pool->base + pool->current * FS_SLAB_BYTES + pool->used;
}

// fs_slabs_make_room has just said yes.
static inline char *fs_slabs_take(fs_slabs *pool, size_t bytes) {
    char *room = fs_slabs_next(pool);
    pool->used += fs_align_up(bytes, FS_CACHE_LINE);
    pool->pieces_out[pool->current]++;
    return room;
}

// Gives back the end of a piece, if no other has been cut behind it.
static inline void fs_slabs_trim(fs_slabs *pool, const char *room, size_t taken, size_t kept) {
    taken = fs_align_up(taken, FS_CACHE_LINE);
    if (pool->used >= taken && room + taken == fs_slabs_next(pool))
        pool->used -= taken - fs_align_up(kept, FS_CACHE_LINE);
}

static inline void fs_slabs_return(fs_slabs *pool, const char *room) {
    pool->pieces_out[(size_t)(room - pool->base) / FS_SLAB_BYTES]--;
}

#endif

// An arena is one mapping of the node's file: a large block, a pool of small ones, or a view of
// either kind that a peer owns. All bookkeeping is private, out of the reach of stray stores.
#ifndef FS_CORE_HEAP_ARENA_H
#define FS_CORE_HEAP_ARENA_H

#include "core/heap.h"

#include <sys/queue.h>

typedef struct fs_arena {
    char *base;
    size_t bytes;
    uint64_t file_offset;
    int owner;            // a node index
    struct fs_pool *pool; // or NULL, and then it counts as one block
    size_t references;    // to that one block
    bool may_be_spare;    // a large block's, whose pages need not be fresh
    fs_heap_attachment *attachment;
    TAILQ_ENTRY(fs_arena) link; // among those that are kept for reuse
} fs_arena;

typedef TAILQ_HEAD(fs_arena_list, fs_arena) fs_arena_list;

// An arena of this rank's own, with fresh pages.
int fs_arena_create(size_t bytes, size_t alignment, fs_arena **out);
int fs_arena_view(const fs_heap_ref *ref, fs_arena **out);
// An own arena's pages and its place in the file go with it.
void fs_arena_destroy(fs_arena *arena);

// Both return NULL if there is none.
fs_arena *fs_arena_at(const void *address);
fs_arena *fs_arena_named(const fs_heap_ref *ref);

// Unmaps them all, and frees their pools' records.
void fs_arenas_finalize(void);

#endif

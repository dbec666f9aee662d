// The lists of blocks that a target keeps for one origin in one window, so that none crosses the
// network twice. The origin has a cache too, of ids alone. Both drop their oldest lists by the same
// rule, so the origin always knows what the target has, and no message says so.
#ifndef FS_OSC_PT2PT_LIST_CACHE_H
#define FS_OSC_PT2PT_LIST_CACHE_H

#include "core/map.h"
#include "osc/fragment/encoding.h"

// A zeroed one is empty.
typedef struct {
    fs_map by_id;
    struct fs_cached_list *oldest, *newest;
    size_t bytes;
} fs_list_cache;

// NULL if it is not there. In an origin's cache, nothing is to be read from the result.
const fs_encoded_list *fs_list_cache_find(const fs_list_cache *cache, uint64_t id);

// Adds a list that is not there, of `bytes` encoded, for a window of `ranks` ranks. The target
// passes the list, and gets the cache's copy of it. The origin passes NULL.
fs_encoded_list *fs_list_cache_add(fs_list_cache *cache, int ranks, uint64_t id, size_t bytes,
                                   const fs_encoded_list *list);

void fs_list_cache_clear(fs_list_cache *cache);

#endif

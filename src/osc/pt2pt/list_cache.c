#include "osc/pt2pt/list_cache.h"

#include <stdlib.h>
#include <string.h>

enum {
    // A window's origins share the first equally, but each has at least the second.
    WINDOW_BYTES = 8 * 1024 * 1024,
    ORIGIN_BYTES = 64 * 1024,
    BOOKKEEPING_BYTES = 96,
};

typedef struct fs_cached_list {
    struct fs_cached_list *newer;
    uint64_t id;
    size_t cost;
    uint64_t list[];
} entry;

const fs_encoded_list *fs_list_cache_find(const fs_list_cache *cache, uint64_t id) {
    const entry *found = fs_map_find(&cache->by_id, id);
    return found ? (const fs_encoded_list *)found->list : NULL;
}

static void drop_oldest(fs_list_cache *cache) {
    entry *dropped = cache->oldest;
    cache->oldest = dropped->newer;
    cache->bytes -= dropped->cost;
    fs_map_remove(&cache->by_id, dropped->id);
    free(dropped);
}

fs_encoded_list *fs_list_cache_add(fs_list_cache *cache, int ranks, uint64_t id, size_t bytes,
                                   const fs_encoded_list *list) {
    size_t limit = (size_t)FS_MAX(WINDOW_BYTES / ranks, ORIGIN_BYTES);
    entry *added = fs_allocate(sizeof *added + (list ? bytes : 0));
    *added = (entry){NULL, id, BOOKKEEPING_BYTES + bytes};
    while (cache->oldest && cache->bytes + added->cost > limit) drop_oldest(cache);
    *(cache->oldest ? &cache->newest->newer : &cache->oldest) = added;
    cache->newest = added;
    cache->bytes += added->cost;
    fs_map_set(&cache->by_id, id, added);
    return list ? memcpy(added->list, list, bytes) : NULL;
}

void fs_list_cache_clear(fs_list_cache *cache) {
    fs_map_clear(&cache->by_id, free);
    *cache = (fs_list_cache){0};
}

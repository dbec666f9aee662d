// Open addressing with linear probing, at most half full.
#include "core/map.h"

#include <stdlib.h>

static size_t home_of(const fs_map *map, uint64_t key) {
    return (size_t)(key * 0x9e3779b97f4a7c15U >> (64 - __builtin_ctzl(map->capacity)));
}

// The key's entry, or the empty one where it belongs.
static struct fs_map_entry *probe(const fs_map *map, uint64_t key) {
    size_t at = home_of(map, key);
    while (map->entries[at].value && map->entries[at].key != key)
        at = (at + 1) & (map->capacity - 1);
    return &map->entries[at];
}

void *fs_map_find(const fs_map *map, uint64_t key) {
    return map->count ? probe(map, key)->value : NULL;
}

static void grow(fs_map *map) {
    fs_map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 8;
    map->entries = fs_allocate_zeroed(map->capacity, sizeof *map->entries);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].value) *probe(map, old.entries[i].key) = old.entries[i];
    free(old.entries);
}

void fs_map_set(fs_map *map, uint64_t key, void *value) {
    if (2 * map->count >= map->capacity) grow(map);
    struct fs_map_entry *entry = probe(map, key);
    map->count += !entry->value;
    *entry = (struct fs_map_entry){key, value};
}

void fs_map_remove(fs_map *map, uint64_t key) {
    if (!fs_map_find(map, key)) return;
    size_t mask = map->capacity - 1, hole = (size_t)(probe(map, key) - map->entries);
    // Pull back each later entry of the cluster that the hole would cut off from its home.
    for (size_t at = (hole + 1) & mask; map->entries[at].value; at = (at + 1) & mask) {
        if (((at - home_of(map, map->entries[at].key)) & mask) < ((at - hole) & mask)) continue;
        map->entries[hole] = map->entries[at];
        hole = at;
    }
    map->entries[hole].value = NULL;
    map->count--;
}

void fs_map_clear(fs_map *map, void (*dispose)(void *value)) {
    fs_map old = *map;
    *map = (fs_map){0};
    for (size_t i = 0; dispose && i < old.capacity; i++)
        if (old.entries[i].value) dispose(old.entries[i].value);
    free(old.entries);
}

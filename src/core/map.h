// A hash table from 64-bit keys to non-null pointers. A zeroed one is empty.
#ifndef FS_CORE_MAP_H
#define FS_CORE_MAP_H

#include "core/base.h"

typedef struct {
    struct fs_map_entry {
        uint64_t key;
        void *value;
    } * entries;
    size_t capacity, count;
} fs_map;

void *fs_map_find(const fs_map *map, uint64_t key);
// Inserts or replaces.
void fs_map_set(fs_map *map, uint64_t key, void *value);
void fs_map_remove(fs_map *map, uint64_t key);
// Empties the map, passing each value to `dispose` unless that is NULL.
void fs_map_clear(fs_map *map, void (*dispose)(void *value));

#endif

#include "core/info.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    char *key, *value;
} entry;

struct fs_info {
    entry *entries;
    size_t count;
};

static entry *find(const fs_info *info, const char *key) {
    for (size_t i = 0; i < fs_info_count(info); i++)
        if (strcmp(info->entries[i].key, key) == 0) return &info->entries[i];
    return NULL;
}

static void append(fs_info *info, const char *key, const char *value) {
    info->entries = fs_reallocate(info->entries, info->count + 1, sizeof *info->entries);
    info->entries[info->count++] = (entry){fs_duplicate(key), fs_duplicate(value)};
}

fs_info *fs_info_create(void) { return FS_NEW(fs_info); }

fs_info *fs_info_copy(const fs_info *info) {
    fs_info *copy = fs_info_create();
    for (size_t i = 0; i < fs_info_count(info); i++)
        append(copy, info->entries[i].key, info->entries[i].value);
    return copy;
}

void fs_info_destroy(fs_info *info) {
    if (!info) return;
    for (size_t i = 0; i < info->count; i++) {
        free(info->entries[i].key);
        free(info->entries[i].value);
    }
    free(info->entries);
    free(info);
}

void fs_info_set(fs_info *info, const char *key, const char *value) {
    entry *found = find(info, key);
    if (!found) {
        append(info, key, value);
        return;
    }
    char *old = found->value; // `value` may be this very string
    found->value = fs_duplicate(value);
    free(old);
}

bool fs_info_remove(fs_info *info, const char *key) {
    entry *found = find(info, key);
    if (!found) return false;
    free(found->key);
    free(found->value);
    info->count--;
    memmove(found, found + 1, (size_t)(info->entries + info->count - found) * sizeof *found);
    return true;
}

const char *fs_info_get(const fs_info *info, const char *key) {
    const entry *found = find(info, key);
    return found ? found->value : NULL;
}

size_t fs_info_count(const fs_info *info) { return info ? info->count : 0; }

const char *fs_info_key(const fs_info *info, size_t index) {
    assert(index < info->count);
    return info->entries[index].key;
}

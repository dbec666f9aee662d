// Hints: a small table of strings that keeps its keys in the order of their first setting.
#ifndef FS_CORE_INFO_H
#define FS_CORE_INFO_H

#include "core/base.h"

// A null pointer to a constant one is an empty table.
typedef struct fs_info fs_info;

fs_info *fs_info_create(void);
fs_info *fs_info_copy(const fs_info *info);
// Accepts NULL.
void fs_info_destroy(fs_info *info);

// Copies both strings.
void fs_info_set(fs_info *info, const char *key, const char *value);
// Returns whether the key was there.
bool fs_info_remove(fs_info *info, const char *key);
// NULL if the key is absent. The value lives until the key is set again or removed.
const char *fs_info_get(const fs_info *info, const char *key);

size_t fs_info_count(const fs_info *info);
const char *fs_info_key(const fs_info *info, size_t index);

#endif

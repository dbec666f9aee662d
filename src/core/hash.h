// FNV-1a, for keys that must be the same in every process.
#ifndef FS_CORE_HASH_H
#define FS_CORE_HASH_H

#include "core/base.h"

#define FS_HASH_START UINT64_C(0xcbf29ce484222325)

static inline uint64_t fs_hash_number(uint64_t hash, uint64_t number) {
    return (hash ^ number) * 0x100000001b3U;
}

static inline uint64_t fs_hash_text(uint64_t hash, const char *text) {
    while (*text) hash = fs_hash_number(hash, (unsigned char)*text++);
    return hash;
}

#endif

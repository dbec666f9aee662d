// A set of the bytes of one block of memory: a range, with a bitmap only if it has gaps.
#ifndef FS_CHECK_MEMORY_BYTES_H
#define FS_CHECK_MEMORY_BYTES_H

#include "core/base.h"

enum { FS_BLOCK_BYTES = 4096, FS_BLOCK_BITMAP_BYTES = FS_BLOCK_BYTES / 8 };

// A zeroed one is empty. Its first and last bytes are `low` and `high` - 1, or within those.
typedef struct {
    uint64_t *bitmap; // owned, or NULL
    uint16_t low, high;
} fs_byte_set;

static inline bool fs_byte_set_is_empty(const fs_byte_set *set) { return set->low >= set->high; }

static inline bool fs_byte_sets_may_meet(const fs_byte_set *one, const fs_byte_set *other) {
    return one->low < other->high && other->low < one->high;
}

// The range from the first to the last byte that they share.
fs_byte_set fs_byte_sets_meeting(const fs_byte_set *one, const fs_byte_set *other);
void fs_byte_set_add(fs_byte_set *set, const fs_byte_set *more);
// It may leave bytes that only a new bitmap could do without.
void fs_byte_set_thin(fs_byte_set *set, const fs_byte_set *gone);
void fs_byte_set_remove(fs_byte_set *set, const fs_byte_set *gone);
void fs_byte_set_clear(fs_byte_set *set);

#endif

// A fragment's layout as it travels to its target. Its list, if it has one, is encoded apart, since
// a list is long and may be there already. Both are whole numbers of 8-byte words.
#ifndef FS_OSC_FRAGMENT_ENCODING_H
#define FS_OSC_FRAGMENT_ENCODING_H

#include "datatype/layout.h"

typedef struct {
    uint64_t position;
    uint64_t length; // of its one block, or 0 if it has a list
    uint64_t list_id;
    fs_loop loops[];
} fs_encoded_layout;

typedef struct {
    uint64_t id, count, length;
    ptrdiff_t low, high;
    ptrdiff_t numbers[]; // the offsets and then, if `length` is 0, the starts
} fs_encoded_list;

enum {
    FS_ENCODED_LAYOUT_MAX = sizeof(fs_encoded_layout) + FS_LAYOUT_LOOPS * sizeof(fs_loop),
    FS_ENCODED_LIST_MAX = sizeof(fs_encoded_list) + (2 * FS_SLICE_BLOCKS + 1) * sizeof(ptrdiff_t),
};

static inline size_t fs_encoded_layout_bytes(const fs_layout *layout) {
    return sizeof(fs_encoded_layout) + layout->depth * sizeof(fs_loop);
}

static inline size_t fs_encoded_list_bytes(size_t count, size_t length) {
    return sizeof(fs_encoded_list) + (length ? count : 2 * count + 1) * sizeof(ptrdiff_t);
}

void fs_encode_layout(const fs_stretch *stretch, fs_encoded_layout *out);
void fs_encode_list(const fs_block_list *list, fs_encoded_list *out);

// All of a stretch but its origin and its bytes, which the fragment has. It borrows from `list`,
// which is read only if the layout has one.
void fs_decode_layout(const fs_encoded_layout *layout, size_t layout_bytes,
                      const fs_encoded_list *list, fs_stretch *out);

#endif

#include "osc/fragment/encoding.h"

#include <string.h>

void fs_encode_layout(const fs_stretch *stretch, fs_encoded_layout *out) {
    const fs_layout *layout = &stretch->layout;
    *out = (fs_encoded_layout){stretch->position, layout->list.offsets ? 0 : layout->list.length,
                               layout->list.id};
    for (unsigned i = 0; i < layout->depth; i++) out->loops[i] = layout->loops[i];
}

void fs_encode_list(const fs_block_list *list, fs_encoded_list *out) {
    *out = (fs_encoded_list){list->id, list->count, list->length, list->low, list->high};
    memcpy(out->numbers, list->offsets, list->count * sizeof *list->offsets);
    if (list->starts)
        memcpy(out->numbers + list->count, list->starts, (list->count + 1) * sizeof *list->starts);
}

static fs_block_list decode_list(const fs_encoded_list *list) {
    const ptrdiff_t *starts = list->length ? NULL : list->numbers + list->count;
    return (fs_block_list){.count = list->count,
                           .length = list->length,
                           .offsets = list->numbers,
                           .starts = starts,
                           .bytes = starts ? (size_t)(starts[list->count] - starts[0])
                                           : list->count * list->length,
                           .low = list->low,
                           .high = list->high,
                           .id = list->id};
}

void fs_decode_layout(const fs_encoded_layout *layout, size_t layout_bytes,
                      const fs_encoded_list *list, fs_stretch *out) {
    out->position = layout->position;
    out->layout.list =
        layout->length ? (fs_block_list)FS_ONE_BLOCK(layout->length) : decode_list(list);
    out->layout.depth = (unsigned)((layout_bytes - sizeof *layout) / sizeof(fs_loop));
    for (unsigned i = 0; i < out->layout.depth; i++) out->layout.loops[i] = layout->loops[i];
}

// Listing a type's blocks as runs, which is how files are read and written.
#include "datatype/datatype.h"

typedef struct {
    fs_run *runs;
    size_t used, capacity;
    size_t bytes; // that the runs cover
} run_list;

// Extends `last` by `next` if that touches it, or goes on in its rhythm.
static bool merge(fs_run *last, const fs_run *next) {
    ptrdiff_t gap = next->offset - last->offset - (ptrdiff_t)(last->count - 1) * last->stride;
    if (last->count == 1 && next->count == 1 && gap == (ptrdiff_t)last->length) {
        last->length += next->length;
        return true;
    }
    if (last->length != next->length || (last->count > 1 && last->stride != gap) ||
        (next->count > 1 && next->stride != gap))
        return false;
    last->stride = gap;
    last->count += next->count;
    return true;
}

// Both return false once the list is full.
FS_ALWAYS_INLINE bool append(run_list *list, fs_run run) {
    if (list->used == 0 || !merge(&list->runs[list->used - 1], &run)) {
        if (list->used == list->capacity) return false;
        list->runs[list->used++] = run;
    }
    list->bytes += run.length * run.count;
    return true;
}

static bool append_grid(run_list *list, fs_block_grid *grid) {
    fs_series *blocks = &grid->blocks;
    size_t at_once = blocks->offsets ? 1 : grid->count;
    for (size_t row = 0; row < grid->rows.count; row++) {
        for (size_t block = 0; block < grid->count; block += at_once)
            if (!append(list, (fs_run){(ptrdiff_t)fs_series_at(blocks, block),
                                       fs_block_grid_length(grid, block), at_once, blocks->stride}))
                return false;
        blocks->address += (uintptr_t)grid->rows.stride;
    }
    return true;
}

size_t fs_datatype_runs(const fs_datatype *type, size_t position, size_t *bytes, fs_run *runs,
                        size_t capacity) {
    if (*bytes == 0) return 0;
    run_list list = {.runs = runs, .capacity = capacity};
    fs_buffer array = {0, (position + *bytes - 1) / type->size + 1, (fs_datatype *)type};
    for (bool has_room = true; has_room && list.bytes < *bytes;) {
        fs_stretch stretch;
        fs_buffer_stretch(&array, position + list.bytes, *bytes - list.bytes, &stretch);
        for (fs_block_grid grid; has_room && fs_stretch_take_grid(&stretch, &grid);)
            has_room = append_grid(&list, &grid);
    }
    *bytes = list.bytes;
    return list.used;
}

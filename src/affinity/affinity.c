#include "affinity/affinity.h"

#include "core/heap.h"

extern const fs_affinity_component fs_affinity_first_touch;

const fs_framework fs_affinity_framework = {
    "affinity", FS_SETTING_AFFINITY, {&fs_affinity_first_touch.base}};

static const fs_affinity_component *chosen;

int fs_affinity_init(void) {
    const fs_component *winner;
    FS_TRY(fs_select(&fs_affinity_framework, &(fs_selection){0}, &winner));
    chosen = FS_CONTAINER(winner, fs_affinity_component, base);
    return MPI_SUCCESS;
}

int fs_affinity_place(void *address, size_t bytes) {
    if (bytes == 0) return MPI_SUCCESS;
    size_t page = fs_page_size(), lead = (uintptr_t)address % page;
    return chosen->place((char *)address - lead, fs_align_up(lead + bytes, page));
}

int fs_affinity_allocate(size_t bytes, size_t alignment, void **out) {
    void *block;
    FS_TRY(fs_heap_allocate(bytes, alignment, &block));
    int status = fs_affinity_place(block, bytes);
    if (status == MPI_SUCCESS)
        *out = block;
    else
        fs_heap_release(block);
    return status;
}

// Page placement for the library's own memory.
#ifndef FS_AFFINITY_AFFINITY_H
#define FS_AFFINITY_AFFINITY_H

#include "core/select.h"

typedef struct {
    fs_component base;
    int (*place)(void *pages, size_t bytes);
} fs_affinity_component;

extern const fs_framework fs_affinity_framework;

int fs_affinity_init(void);

// Gives the range's pages memory near the calling rank, changing no byte. The owner calls it before
// it registers the range, which would touch it too, and before any peer learns of it.
int fs_affinity_place(void *address, size_t bytes);

// fs_heap_allocate, then fs_affinity_place.
int fs_affinity_allocate(size_t bytes, size_t alignment, void **out);

#endif

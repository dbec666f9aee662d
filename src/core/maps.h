// This process's mappings, as /proc/self/maps lists them.
#ifndef FS_CORE_MAPS_H
#define FS_CORE_MAPS_H

#include "core/span.h"

#include <stdio.h>
#include <sys/types.h>

typedef struct {
    fs_span span;
    int protection; // PROT_ bits
    bool is_shared;
    dev_t device;
    ino_t inode;
    uint64_t file_offset;
} fs_maps_entry;

static inline bool fs_maps_is_private_anonymous(const fs_maps_entry *entry) {
    return !entry->is_shared && entry->inode == 0;
}

// NULL if the list cannot be read.
FILE *fs_maps_open(void);
void fs_maps_close(FILE *maps);

// Finds the first mapping that ends after `address`. An older kernel can only list the mappings
// from the first on, so the addresses must rise until the list is started over.
bool fs_maps_find(FILE *maps, uintptr_t address, bool only_shared, fs_maps_entry *out);
void fs_maps_start_over(FILE *maps);

#endif

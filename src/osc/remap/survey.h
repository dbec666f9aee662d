// What /proc says about this process. Where it cannot be read, the answer is the cautious one.
#ifndef FS_OSC_REMAP_SURVEY_H
#define FS_OSC_REMAP_SURVEY_H

#include "osc/remap/remap.h"

typedef struct {
    fs_span span;
    int protection; // PROT_ bits
    enum { FS_MAPPING_ANONYMOUS, FS_MAPPING_NODE_FILE, FS_MAPPING_OTHER } kind;
    uint64_t file_offset; // of its start
} fs_mapping;

// The first mapping that ends after `address`, without what it has before that.
bool fs_survey_mapping(uintptr_t address, fs_mapping *out);
// The shared mappings that start in a range of the node's file, in an array from malloc.
size_t fs_survey_file_range(uint64_t offset, uint64_t bytes, fs_mapping **out);

// Whether the process has a thread besides this one and the library's own.
bool fs_survey_finds_other_threads(void);

#endif

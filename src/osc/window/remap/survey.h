// This process's mappings, by the kinds that matter to moving them.
#ifndef FS_OSC_WINDOW_REMAP_SURVEY_H
#define FS_OSC_WINDOW_REMAP_SURVEY_H

#include "osc/window/remap/remap.h"

typedef struct {
    fs_span span;
    int protection; // PROT_ bits
    enum { FS_MAPPING_ANONYMOUS, FS_MAPPING_NODE_FILE, FS_MAPPING_OTHER } kind;
    uint64_t file_offset; // of its start
} fs_mapping;

// The list is kept open while any page is moved, so that their way back cannot fail for want of a
// descriptor. Opening it twice does nothing.
bool fs_survey_open(void);
void fs_survey_close(void);

// The first mapping that ends after `address`, without what it has before that.
bool fs_survey_mapping(uintptr_t address, fs_mapping *out);
// The shared mappings that start in a range of the node's file, in an array from malloc.
size_t fs_survey_file_range(uint64_t offset, uint64_t bytes, fs_mapping **out);

#endif

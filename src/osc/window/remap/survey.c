#include "osc/window/remap/survey.h"

#include "core/maps.h"
#include "core/node.h"

#include <sys/stat.h>

static FILE *maps;
static struct stat node_file;

bool fs_survey_open(void) {
    if (!maps) maps = fs_maps_open();
    return maps && fstat(fs_node.file, &node_file) == 0;
}

void fs_survey_close(void) {
    if (maps) fs_maps_close(maps);
    maps = NULL;
}

static bool next_mapping(uintptr_t address, bool only_shared, fs_mapping *out) {
    fs_maps_entry found;
    if (!fs_maps_find(maps, address, only_shared, &found)) return false;
    uintptr_t low = FS_MAX(found.span.low, address);
    *out = (fs_mapping){{low, found.span.high},
                        found.protection,
                        FS_MAPPING_OTHER,
                        found.file_offset + (low - found.span.low)};
    if (fs_maps_is_private_anonymous(&found)) out->kind = FS_MAPPING_ANONYMOUS;
    if (found.is_shared && found.inode == node_file.st_ino && found.device == node_file.st_dev)
        out->kind = FS_MAPPING_NODE_FILE;
    return true;
}

bool fs_survey_mapping(uintptr_t address, fs_mapping *out) {
    fs_maps_start_over(maps);
    return next_mapping(address, false, out);
}

size_t fs_survey_file_range(uint64_t offset, uint64_t bytes, fs_mapping **out) {
    fs_maps_start_over(maps);
    size_t count = 0;
    *out = NULL;
    for (fs_mapping found = {0}; next_mapping(found.span.high, true, &found);) {
        if (found.kind != FS_MAPPING_NODE_FILE || found.file_offset - offset >= bytes) continue;
        *out = fs_reallocate(*out, count + 1, sizeof found);
        (*out)[count++] = found;
    }
    return count;
}

// hwloc itself, and its picture of the host.
#ifndef FS_AFFINITY_HWLOC_SURVEY_H
#define FS_AFFINITY_HWLOC_SURVEY_H

#include "affinity/machine.h"
#include "core/library.h"

#include <hwloc.h>

// clang-format off
#define FS_HWLOC_FUNCTIONS(X) \
    X(hwloc_topology_init) X(hwloc_topology_set_flags) X(hwloc_topology_load) \
    X(hwloc_topology_destroy) X(hwloc_topology_get_topology_nodeset) X(hwloc_type_sscanf) \
    X(hwloc_get_type_depth) X(hwloc_get_obj_by_depth) X(hwloc_bitmap_alloc) X(hwloc_bitmap_free) \
    X(hwloc_bitmap_only) X(hwloc_bitmap_next) X(hwloc_set_area_membind)
// clang-format on

// Both are valid after a survey, and last as long as the process.
extern FS_INTERNAL struct fs_hwloc_library { FS_HWLOC_FUNCTIONS(FS_LIBRARY_POINTER) } fs_hwloc;
extern FS_INTERNAL hwloc_topology_t fs_hwloc_topology;

int fs_hwloc_survey(const fs_machine **out);

#endif

#include "affinity/hwloc/survey.h"

#include "core/error.h"

struct fs_hwloc_library fs_hwloc;
hwloc_topology_t fs_hwloc_topology;

static int discover(void) {
    static const char *const names[] = {FS_HWLOC_FUNCTIONS(FS_LIBRARY_NAME)};
    FS_TRY(fs_library_load("libhwloc.so.15", names, FS_LENGTH(names), &fs_hwloc));
    hwloc_topology_t topology;
    if (fs_hwloc.hwloc_topology_init(&topology) != 0)
        return fs_error(MPI_ERR_OTHER, "hwloc cannot start: %m");
#if HWLOC_API_VERSION >= 0x20500
    // Otherwise it visits every CPU, and waits for its turn behind the ranks that spin there.
    fs_hwloc.hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
#endif
    if (fs_hwloc.hwloc_topology_load(topology) != 0) {
        int status = fs_error(MPI_ERR_OTHER, "hwloc cannot survey this host: %m");
        fs_hwloc.hwloc_topology_destroy(topology);
        return status;
    }
    fs_hwloc_topology = topology;
    return MPI_SUCCESS;
}

// Where several NUMA nodes serve one CPU, as with high-bandwidth memory, the first counts.
static void chart(fs_machine *machine, fs_level level) {
    int *part_of = machine->part_of[level];
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) part_of[cpu] = FS_NO_PART;
    hwloc_obj_type_t type;
    if (fs_hwloc.hwloc_type_sscanf(fs_level_name(level), &type, NULL, 0) != 0) return;
    int depth = fs_hwloc.hwloc_get_type_depth(fs_hwloc_topology, type);
    for (hwloc_obj_t part = fs_hwloc.hwloc_get_obj_by_depth(fs_hwloc_topology, depth, 0); part;
         part = part->next_cousin) {
        machine->parts[level]++;
        int number = (int)(level == FS_LEVEL_NUMA ? part->os_index : part->logical_index);
        for (int cpu = -1; (cpu = fs_hwloc.hwloc_bitmap_next(part->cpuset, cpu)) >= 0;)
            if (cpu < CPU_SETSIZE && part_of[cpu] == FS_NO_PART) part_of[cpu] = number;
    }
}

int fs_hwloc_survey(const fs_machine **out) {
    static fs_machine machine;
    if (!fs_hwloc_topology) {
        FS_TRY(discover());
        for (fs_level level = 0; level < FS_LEVELS; level++) chart(&machine, level);
    }
    *out = &machine;
    return MPI_SUCCESS;
}

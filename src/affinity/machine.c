#include "affinity/machine.h"

#include "core/error.h"

#if FS_HAVE_HWLOC
#include "affinity/hwloc/survey.h"
#endif

int fs_machine_survey(FS_UNUSED const fs_machine **out) {
#if FS_HAVE_HWLOC
    return fs_hwloc_survey(out);
#else
    return fs_error(MPI_ERR_OTHER, "built without hwloc");
#endif
}

int fs_machine_own_part(const fs_machine *machine, fs_level level) {
    cpu_set_t mine;
    if (sched_getaffinity(0, sizeof mine, &mine) != 0) return FS_NO_PART;
    int part = FS_NO_PART;
    for (size_t cpu = 0, seen = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!CPU_ISSET(cpu, &mine)) continue;
        if (seen++ && machine->part_of[level][cpu] != part) return FS_NO_PART;
        part = machine->part_of[level][cpu];
    }
    return part;
}

// The host's hardware: which part, at each level, holds each CPU.
#ifndef FS_AFFINITY_MACHINE_H
#define FS_AFFINITY_MACHINE_H

#include "core/base.h"

#include <sched.h>

// From the largest down, as on most machines.
typedef enum {
    FS_LEVEL_PACKAGE,
    FS_LEVEL_DIE,
    FS_LEVEL_NUMA,
    FS_LEVEL_L3,
    FS_LEVEL_L2,
    FS_LEVEL_L1,
    FS_LEVEL_CORE,
    FS_LEVEL_THREAD,
    FS_LEVELS,
} fs_level;

enum { FS_NO_PART = -1 };

typedef struct {
    int parts[FS_LEVELS]; // how many; 0 where the machine has no such level
    // NUMA nodes have the kernel's numbers. FS_NO_PART for a CPU that the job cannot use.
    int part_of[FS_LEVELS][CPU_SETSIZE];
} fs_machine;

// Surveys the host on first need, which takes hwloc and some milliseconds.
int fs_machine_survey(const fs_machine **out);

// The part that holds every CPU on which the calling thread may run, or FS_NO_PART.
int fs_machine_own_part(const fs_machine *machine, fs_level level);

// hwloc's name for a level.
static inline const char *fs_level_name(fs_level level) {
    static const char *const names[FS_LEVELS] = {"Package", "Die",     "NUMANode", "L3Cache",
                                                 "L2Cache", "L1Cache", "Core",     "PU"};
    assert(level < FS_LEVELS);
    return names[level];
}

#endif

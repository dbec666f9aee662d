// Linux gives a page memory near the core that first touches it, and the owner always is first.
#include "affinity/affinity.h"

#include <linux/mempolicy.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

// It costs nothing, so it wins until an info key asks for more. Then it is the last resort.
enum { PRIORITY = 50, PRIORITY_ON_REQUEST = 0 };

static int query(const void *subject) {
    const fs_placement *where = subject;
    return where && *where != FS_PLACE_DEFAULT ? PRIORITY_ON_REQUEST : PRIORITY;
}

// NUMA balancing moves a page that has no memory policy to whichever peer writes it.
static bool pages_would_wander;

static int start(void) {
    FILE *setting = fopen("/proc/sys/kernel/numa_balancing", "re");
    if (!setting) return MPI_SUCCESS;
    int policy;
    pages_would_wander = fgetc(setting) != '0' &&
                         syscall(SYS_get_mempolicy, &policy, NULL, 0UL, NULL, 0UL) == 0 &&
                         policy == MPOL_DEFAULT;
    fclose(setting);
    return MPI_SUCCESS;
}

// MPOL_LOCAL is first touch, made explicit.
static int bind(void *pages, size_t bytes, fs_placement where) {
    if (where != FS_PLACE_DEFAULT && where != FS_PLACE_LOCAL)
        return fs_error(MPI_ERR_OTHER, "only hwloc can follow " FS_PLACEMENT_KEY);
    if (pages_would_wander &&
        syscall(SYS_mbind, pages, bytes, (long)MPOL_LOCAL, NULL, 0UL, 0UL) != 0)
        return fs_error(MPI_ERR_OTHER, "NUMA balancing cannot be kept from moving them: %m");
    return MPI_SUCCESS;
}

const fs_affinity_component fs_affinity_first_touch = {
    {"first_touch", "the owner touches each page before anyone else can", query}, start, bind};

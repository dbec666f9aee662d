// Linux gives a page memory near the core that first touches it, and the owner always is first.
#include "affinity/affinity.h"

// It costs nothing, so it wins until an info key asks for more. Then it is the last resort.
enum { PRIORITY = 50, PRIORITY_ON_REQUEST = 0 };

static int query(const void *subject) {
    const fs_placement *where = subject;
    return where && *where != FS_PLACE_DEFAULT ? PRIORITY_ON_REQUEST : PRIORITY;
}

static int bind(FS_UNUSED void *pages, FS_UNUSED size_t bytes, fs_placement where) {
    if (where == FS_PLACE_DEFAULT || where == FS_PLACE_LOCAL) return MPI_SUCCESS;
    return fs_error(MPI_ERR_OTHER, "only hwloc can follow " FS_PLACEMENT_KEY);
}

const fs_affinity_component fs_affinity_first_touch = {
    {"first_touch", "the owner touches each page before anyone else can", query}, .bind = bind};

// Rank v plays vertex v.
#include "topo/component.h"

enum { PRIORITY = 0 };

static int query(FS_UNUSED const void *subject) { return PRIORITY; }

static int cast(const fs_pattern *pattern, fs_group **out) {
    *out = fs_group_slice(pattern->comm->group, 0, 1, pattern->vertices);
    return MPI_SUCCESS;
}

const fs_topo_component fs_topo_basic = {{"basic", "ranks keep their order", query}, cast};

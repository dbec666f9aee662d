#include "topo/component.h"

#include "comm/coll.h"

extern const fs_topo_component fs_topo_hwloc, fs_topo_basic;

const fs_framework fs_topo_framework = {
    "topo",
    FS_SETTING_TOPO,
    {FS_COMPONENT_IF(FS_HAVE_HWLOC, &fs_topo_hwloc.base, "hwloc", "hwloc"), &fs_topo_basic.base}};

static int agree(int *values, size_t count, void *subject) {
    const fs_pattern *pattern = subject;
    return fs_coll_allreduce_basic(pattern->comm, values, count, FS_TYPE(MPI_INT), FS_OP_MIN);
}

// Where the order must be kept there is only one answer, so nothing to force or to agree on.
static int cast(fs_pattern *pattern, fs_group **out) {
    fs_selection selection = {.subject = pattern,
                              .unforced = !pattern->reorder,
                              .agree = pattern->reorder && !pattern->alone ? agree : NULL};
    const fs_component *winner;
    FS_TRY(fs_select(&fs_topo_framework, &selection, &winner));
    return FS_CONTAINER(winner, fs_topo_component, base)->cast(pattern, out);
}

int fs_topo_create(fs_pattern *pattern, fs_comm **out) {
    fs_group *players;
    FS_TRY(cast(pattern, &players));
    int status = fs_comm_create(pattern->comm, players, out);
    fs_group_release(players);
    return status;
}

int fs_topo_map(fs_pattern *pattern, int *vertex) {
    fs_group *players;
    pattern->reorder = pattern->alone = true;
    FS_TRY(cast(pattern, &players));
    *vertex = players->rank;
    fs_group_release(players);
    return MPI_SUCCESS;
}

fs_topo *fs_topo_attach(fs_comm *comm, int kind, size_t integers) {
    fs_topo *topo = fs_allocate_zeroed(1, sizeof *topo + integers * sizeof *topo->storage);
    topo->base = (fs_topology){.references = 1, .kind = kind};
    comm->topology = &topo->base;
    return topo;
}

int *fs_topo_reserve(fs_topo *topo, size_t count) {
    int *room = topo->storage + topo->used;
    topo->used += count;
    return room;
}

const int *fs_topo_keep(fs_topo *topo, const int *values, int count) {
    int *copy = fs_topo_reserve(topo, (size_t)count);
    for (int i = 0; i < count; i++) copy[i] = values[i];
    return copy;
}

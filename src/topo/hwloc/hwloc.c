// Puts heavily connected vertices on one node, and then on one NUMA node. The first rank works the
// layout out and tells the others.
#include "topo/hwloc/layout.h"

#include "affinity/machine.h"
#include "boot/boot.h"
#include "comm/coll.h"

#include <stdlib.h>
#include <string.h>

enum { PRIORITY = 50 };

static const fs_machine *machine;

static int query(const void *subject) {
    const fs_pattern *pattern = subject;
    if (pattern && !pattern->reorder) return fs_decline("the ranks may not be reordered");
    if (pattern && pattern->alone) return PRIORITY;
    return fs_machine_survey(&machine) == MPI_SUCCESS ? PRIORITY : FS_CANNOT_RUN;
}

// Every rank knows the others' nodes, but must be told their NUMA nodes.
static int find_slots(const fs_pattern *pattern, fs_topo_slot *slots) {
    fs_comm *comm = pattern->comm;
    if (!pattern->alone) {
        fs_topo_slot own = {comm->rank, {fs_job.node, fs_machine_own_part(machine, FS_LEVEL_NUMA)}};
        return fs_coll_allgather_bytes(comm, &own, slots, sizeof own);
    }
    for (int rank = 0; rank < comm->size; rank++)
        slots[rank] =
            (fs_topo_slot){rank, {fs_job_node_of(fs_group_world_rank(comm->group, rank))}};
    return MPI_SUCCESS;
}

static bool share_one_home(const fs_topo_slot *slots, int count) {
    for (int i = 1; i < count; i++)
        if (memcmp(slots[i].home, slots[0].home, sizeof slots->home) != 0) return false;
    return true;
}

static int first_rank(FS_UNUSED const fs_edge *edge) { return 0; }

static int solve_on_first_rank(const fs_pattern *pattern, fs_topo_slot *slots, int *ranks) {
    fs_pattern whole = *pattern;
    int status = MPI_SUCCESS;
    if (pattern->scattered) {
        size_t bytes = pattern->edges.count * sizeof(fs_edge);
        whole.edges.items = memcpy(fs_allocate(bytes), pattern->edges.items, bytes);
        status = fs_edges_deliver(pattern->comm, &whole.edges, first_rank);
    }
    if (status == MPI_SUCCESS && pattern->comm->rank == 0)
        fs_topo_layout_solve(&whole, slots, ranks);
    if (pattern->scattered) free(whole.edges.items);
    FS_TRY(status);
    return fs_coll_bcast_bytes(pattern->comm, ranks, (size_t)pattern->vertices * sizeof *ranks, 0);
}

static int solve(const fs_pattern *pattern, fs_topo_slot *slots, int *ranks) {
    FS_TRY(find_slots(pattern, slots));
    if (share_one_home(slots, pattern->vertices))
        for (int vertex = 0; vertex < pattern->vertices; vertex++) ranks[vertex] = vertex;
    else if (pattern->alone)
        fs_topo_layout_solve(pattern, slots, ranks);
    else
        return solve_on_first_rank(pattern, slots, ranks);
    return MPI_SUCCESS;
}

static int cast(const fs_pattern *pattern, fs_group **out) {
    fs_topo_slot *slots = fs_allocate_zeroed((size_t)pattern->comm->size, sizeof *slots);
    int *ranks = fs_allocate_zeroed((size_t)pattern->vertices, sizeof *ranks);
    int status = solve(pattern, slots, ranks);
    if (status == MPI_SUCCESS)
        *out = fs_group_include(pattern->comm->group, ranks, pattern->vertices);
    free(ranks);
    free(slots);
    return status;
}

const fs_topo_component fs_topo_hwloc = {
    {"hwloc", "reorders ranks so that neighbours share a node, and a NUMA node", query}, cast};

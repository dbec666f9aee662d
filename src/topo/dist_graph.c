// Distributed graph topologies, of which each rank keeps only its own edges.
#include "topo/component.h"

static int tail_of(const fs_edge *edge) { return edge->from; }

static int head_of(const fs_edge *edge) { return edge->to; }

static fs_neighbours keep(fs_topo *topo, const fs_edges *edges, int (*far_end)(const fs_edge *)) {
    int *ranks = fs_topo_reserve(topo, edges->count),
        *weights = fs_topo_reserve(topo, edges->count);
    for (size_t i = 0; i < edges->count; i++) {
        ranks[i] = far_end(&edges->items[i]);
        weights[i] = edges->items[i].weight;
    }
    return (fs_neighbours){(int)edges->count, ranks, weights};
}

// Ranks of the new communicator are vertices, so an edge's ends say where it must go.
static int attach(fs_comm *comm, fs_graph_share *share, bool in_place) {
    if (!in_place) {
        FS_TRY(fs_edges_deliver(comm, &share->outgoing, tail_of));
        FS_TRY(fs_edges_deliver(comm, &share->incoming, head_of));
    }
    size_t edges = share->outgoing.count + share->incoming.count;
    fs_topo *topo = fs_topo_attach(comm, MPI_DIST_GRAPH, 2 * edges);
    topo->weighted = share->weighted;
    topo->base.sources = keep(topo, &share->incoming, tail_of);
    topo->base.destinations = keep(topo, &share->outgoing, head_of);
    return MPI_SUCCESS;
}

int fs_dist_graph_create(fs_comm *comm, fs_graph_share *share, bool reorder, fs_comm **out) {
    fs_pattern pattern = {comm, comm->size, .edges = share->outgoing, .scattered = true,
                          .reorder = reorder};
    fs_comm *made;
    FS_TRY(fs_topo_create(&pattern, &made));
    int status = attach(made, share, share->adjacent && !reorder);
    if (status == MPI_SUCCESS)
        *out = made;
    else
        fs_comm_release(made);
    return status;
}

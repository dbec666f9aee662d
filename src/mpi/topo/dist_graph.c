// Distributed graph topologies.
#include "mpi/topo/topology.h"

#include "mpi/info/info.h"

#include <stdlib.h>

// Edges as the user lists them: vertices[i] has the next degrees[i] of `neighbours`.
typedef struct {
    int count;
    const int *vertices, *degrees, *neighbours, *weights;
    bool inward; // the edges lead from the neighbours
} listing;

static int check_weights(const int *weights, int count) {
    if (weights == MPI_UNWEIGHTED || count == 0) return MPI_SUCCESS;
    if (!weights || weights == MPI_WEIGHTS_EMPTY)
        return fs_error(MPI_ERR_ARG, "%d edges have no array of weights, nor MPI_UNWEIGHTED",
                        count);
    return MPI_SUCCESS;
}

static int count_edges(const listing *given, int ranks, int *out) {
    FS_TRY(fs_check_array(given->vertices, given->count, "sources"));
    FS_TRY(fs_check_array(given->degrees, given->count, "degrees"));
    int total = 0;
    for (int i = 0; i < given->count; i++) {
        FS_TRY(fs_check_vertex(given->vertices[i], ranks));
        if (given->degrees[i] < 0 || __builtin_add_overflow(total, given->degrees[i], &total))
            return fs_error(MPI_ERR_ARG, "a degree of %d is negative or too large",
                            given->degrees[i]);
    }
    *out = total;
    return MPI_SUCCESS;
}

// Even after a failure, the caller frees the edges.
static int edges_from(const listing *given, int ranks, fs_edges *out) {
    int total;
    FS_TRY(count_edges(given, ranks, &total));
    FS_TRY(fs_check_array(given->neighbours, total, "the array of neighbours"));
    FS_TRY(check_weights(given->weights, total));
    out->items = fs_allocate_zeroed((size_t)total, sizeof *out->items);
    for (int i = 0; i < given->count; i++) {
        for (int left = given->degrees[i]; left > 0; left--) {
            int near = given->vertices[i], far = given->neighbours[out->count];
            int weight = given->weights == MPI_UNWEIGHTED ? 1 : given->weights[out->count];
            FS_TRY(fs_check_vertex(far, ranks));
            if (weight < 0) return fs_error(MPI_ERR_ARG, "the weight %d is negative", weight);
            out->items[out->count++] =
                given->inward ? (fs_edge){far, near, weight} : (fs_edge){near, far, weight};
        }
    }
    return MPI_SUCCESS;
}

// `incoming` is NULL unless each rank lists the edges of its own vertex, which is filled in here.
static int create(MPI_Comm handle, listing *outgoing, listing *incoming, MPI_Info info,
                  bool reorder, MPI_Comm *comm_dist_graph) {
    fs_comm *comm, *made;
    const fs_info *hints;
    FS_TRY(fs_intracomm_from(handle, &comm));
    FS_TRY(fs_info_from(info, &hints));
    FS_CHECK_POINTER(comm_dist_graph);
    fs_graph_share share = {.adjacent = incoming, .weighted = outgoing->weights != MPI_UNWEIGHTED};
    if (share.adjacent) {
        incoming->vertices = outgoing->vertices = &comm->rank;
        share.weighted |= incoming->weights != MPI_UNWEIGHTED;
    } else {
        incoming = outgoing;
    }
    int status = edges_from(outgoing, comm->size, &share.outgoing);
    if (status == MPI_SUCCESS) status = edges_from(incoming, comm->size, &share.incoming);
    if (status == MPI_SUCCESS) status = fs_dist_graph_create(comm, &share, reorder, &made);
    free(share.outgoing.items);
    free(share.incoming.items);
    FS_TRY(status);
    fs_comm_apply_hints(made, hints);
    *comm_dist_graph = fs_comm_handle(made, handle);
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Dist_graph_create);
int PMPI_Dist_graph_create(MPI_Comm comm_old, int n, const int sources[], const int degrees[],
                           const int destinations[], const int *weights, MPI_Info info, int reorder,
                           MPI_Comm *comm_dist_graph) {
    listing edges = {n, sources, degrees, destinations, weights};
    return FS_CALL(comm_old, create(comm_old, &edges, NULL, info, reorder, comm_dist_graph));
}

FS_PROFILED(MPI_Dist_graph_create_adjacent);
int PMPI_Dist_graph_create_adjacent(MPI_Comm comm_old, int indegree, const int sources[],
                                    const int *sourceweights, int outdegree,
                                    const int destinations[], const int *destweights, MPI_Info info,
                                    int reorder, MPI_Comm *comm_dist_graph) {
    listing incoming = {1, NULL, &indegree, sources, sourceweights, .inward = true};
    listing outgoing = {1, NULL, &outdegree, destinations, destweights};
    return FS_CALL(comm_old,
                   create(comm_old, &outgoing, &incoming, info, reorder, comm_dist_graph));
}

// ---- Questions

static int count_neighbours(MPI_Comm handle, int *indegree, int *outdegree, int *weighted) {
    fs_comm *comm;
    const fs_topo *topo;
    FS_TRY(fs_topo_from(handle, MPI_DIST_GRAPH, &comm, &topo));
    FS_CHECK_POINTER(indegree);
    FS_CHECK_POINTER(outdegree);
    FS_CHECK_POINTER(weighted);
    *indegree = topo->base.sources.count;
    *outdegree = topo->base.destinations.count;
    *weighted = topo->weighted;
    return MPI_SUCCESS;
}

static int list_side(const fs_topo *topo, const fs_neighbours *side, int capacity, int ranks[],
                     int *weights) {
    FS_TRY(fs_array_return(side->ranks, side->count, ranks, capacity, "the array of neighbours"));
    if (!topo->weighted || weights == MPI_UNWEIGHTED) return MPI_SUCCESS;
    FS_TRY(check_weights(weights, FS_MIN(side->count, capacity)));
    return fs_array_return(side->weights, side->count, weights, capacity, "the array of weights");
}

static int list_neighbours(MPI_Comm handle, int maxindegree, int sources[], int *sourceweights,
                           int maxoutdegree, int destinations[], int *destweights) {
    fs_comm *comm;
    const fs_topo *topo;
    FS_TRY(fs_topo_from(handle, MPI_DIST_GRAPH, &comm, &topo));
    FS_TRY(list_side(topo, &topo->base.sources, maxindegree, sources, sourceweights));
    return list_side(topo, &topo->base.destinations, maxoutdegree, destinations, destweights);
}

FS_PROFILED(MPI_Dist_graph_neighbors_count);
int PMPI_Dist_graph_neighbors_count(MPI_Comm comm, int *indegree, int *outdegree, int *weighted) {
    return FS_CALL(comm, count_neighbours(comm, indegree, outdegree, weighted));
}

FS_PROFILED(MPI_Dist_graph_neighbors);
int PMPI_Dist_graph_neighbors(MPI_Comm comm, int maxindegree, int sources[], int *sourceweights,
                              int maxoutdegree, int destinations[], int *destweights) {
    return FS_CALL(comm, list_neighbours(comm, maxindegree, sources, sourceweights, maxoutdegree,
                                         destinations, destweights));
}

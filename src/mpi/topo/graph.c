// Graph topologies.
#include "mpi/topo/topology.h"

static int check_graph(MPI_Comm handle, const fs_graph *graph, fs_comm **comm) {
    FS_TRY(fs_intracomm_from(handle, comm));
    if (graph->vertices > (*comm)->size)
        return fs_error(MPI_ERR_ARG, "the graph has %d nodes, and the communicator %d ranks",
                        graph->vertices, (*comm)->size);
    FS_TRY(fs_check_array(graph->ends, graph->vertices, "indx"));
    int edges = 0;
    for (int vertex = 0; vertex < graph->vertices; edges = graph->ends[vertex++])
        if (graph->ends[vertex] < edges)
            return fs_error(MPI_ERR_ARG, "indx[%d] is %d, less than the %d edges before it", vertex,
                            graph->ends[vertex], edges);
    FS_TRY(fs_check_array(graph->edges, edges, "edges"));
    for (int i = 0; i < edges; i++) FS_TRY(fs_check_vertex(graph->edges[i], graph->vertices));
    return MPI_SUCCESS;
}

static int create(MPI_Comm handle, const fs_graph *graph, bool reorder, MPI_Comm *comm_graph) {
    fs_comm *comm, *made;
    FS_TRY(check_graph(handle, graph, &comm));
    FS_CHECK_POINTER(comm_graph);
    FS_TRY(fs_graph_create(comm, graph, reorder, &made));
    *comm_graph = fs_comm_handle(made, handle);
    return MPI_SUCCESS;
}

static int map(MPI_Comm handle, const fs_graph *graph, int *newrank) {
    fs_comm *comm;
    FS_TRY(check_graph(handle, graph, &comm));
    FS_CHECK_POINTER(newrank);
    return fs_graph_map(comm, graph, newrank);
}

FS_PROFILED(MPI_Graph_create);
int PMPI_Graph_create(MPI_Comm comm_old, int nnodes, const int indx[], const int edges[],
                      int reorder, MPI_Comm *comm_graph) {
    fs_graph graph = {nnodes, indx, edges};
    return FS_CALL(comm_old, create(comm_old, &graph, reorder, comm_graph));
}

FS_PROFILED(MPI_Graph_map);
int PMPI_Graph_map(MPI_Comm comm, int nnodes, const int indx[], const int edges[], int *newrank) {
    fs_graph graph = {nnodes, indx, edges};
    return FS_CALL(comm, map(comm, &graph, newrank));
}

// ---- Questions

static int graph_from(MPI_Comm handle, const fs_graph **out) {
    fs_comm *comm;
    const fs_topo *topo;
    FS_TRY(fs_topo_from(handle, MPI_GRAPH, &comm, &topo));
    *out = &topo->graph;
    return MPI_SUCCESS;
}

static int measure(MPI_Comm comm, int *nnodes, int *nedges) {
    const fs_graph *graph;
    FS_TRY(graph_from(comm, &graph));
    FS_CHECK_POINTER(nnodes);
    FS_CHECK_POINTER(nedges);
    *nnodes = graph->vertices;
    *nedges = fs_graph_start(graph, graph->vertices);
    return MPI_SUCCESS;
}

static int describe(MPI_Comm comm, int maxindex, int maxedges, int indx[], int edges[]) {
    const fs_graph *graph;
    FS_TRY(graph_from(comm, &graph));
    FS_TRY(fs_array_return(graph->ends, graph->vertices, indx, maxindex, "indx"));
    return fs_array_return(graph->edges, fs_graph_start(graph, graph->vertices), edges, maxedges,
                           "edges");
}

static int neighbours_from(MPI_Comm comm, int rank, fs_neighbours *out) {
    const fs_graph *graph;
    FS_TRY(graph_from(comm, &graph));
    FS_TRY(fs_check_vertex(rank, graph->vertices));
    *out = fs_graph_neighbours(graph, rank);
    return MPI_SUCCESS;
}

static int count_neighbours(MPI_Comm comm, int rank, int *nneighbors) {
    fs_neighbours found;
    FS_TRY(neighbours_from(comm, rank, &found));
    FS_CHECK_POINTER(nneighbors);
    *nneighbors = found.count;
    return MPI_SUCCESS;
}

static int list_neighbours(MPI_Comm comm, int rank, int maxneighbors, int neighbors[]) {
    fs_neighbours found;
    FS_TRY(neighbours_from(comm, rank, &found));
    return fs_array_return(found.ranks, found.count, neighbors, maxneighbors, "neighbors");
}

FS_PROFILED(MPI_Graphdims_get);
int PMPI_Graphdims_get(MPI_Comm comm, int *nnodes, int *nedges) {
    return FS_CALL(comm, measure(comm, nnodes, nedges));
}

FS_PROFILED(MPI_Graph_get);
int PMPI_Graph_get(MPI_Comm comm, int maxindex, int maxedges, int indx[], int edges[]) {
    return FS_CALL(comm, describe(comm, maxindex, maxedges, indx, edges));
}

FS_PROFILED(MPI_Graph_neighbors_count);
int PMPI_Graph_neighbors_count(MPI_Comm comm, int rank, int *nneighbors) {
    return FS_CALL(comm, count_neighbours(comm, rank, nneighbors));
}

FS_PROFILED(MPI_Graph_neighbors);
int PMPI_Graph_neighbors(MPI_Comm comm, int rank, int maxneighbors, int neighbors[]) {
    return FS_CALL(comm, list_neighbours(comm, rank, maxneighbors, neighbors));
}

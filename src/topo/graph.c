// Graph topologies, which every rank knows in full.
#include "topo/component.h"

#include <stdlib.h>

fs_neighbours fs_graph_neighbours(const fs_graph *graph, int vertex) {
    int start = fs_graph_start(graph, vertex);
    return (fs_neighbours){graph->ends[vertex] - start, graph->edges + start};
}

static fs_edges edges_of(const fs_graph *graph) {
    size_t count = (size_t)fs_graph_start(graph, graph->vertices);
    fs_edge *items = fs_allocate_zeroed(count, sizeof *items);
    for (int vertex = 0, i = 0; vertex < graph->vertices; vertex++)
        for (; i < graph->ends[vertex]; i++) items[i] = (fs_edge){vertex, graph->edges[i], 1};
    return (fs_edges){items, count};
}

static void attach(fs_comm *comm, const fs_graph *graph) {
    int edges = fs_graph_start(graph, graph->vertices);
    fs_topo *topo = fs_topo_attach(comm, MPI_GRAPH, (size_t)graph->vertices + (size_t)edges);
    topo->graph = (fs_graph){graph->vertices, fs_topo_keep(topo, graph->ends, graph->vertices),
                             fs_topo_keep(topo, graph->edges, edges)};
    topo->base.sources = topo->base.destinations = fs_graph_neighbours(&topo->graph, comm->rank);
}

int fs_graph_create(fs_comm *comm, const fs_graph *graph, bool reorder, fs_comm **out) {
    fs_pattern pattern = {comm, graph->vertices, .edges = edges_of(graph), .reorder = reorder};
    int status = fs_topo_create(&pattern, out);
    if (status == MPI_SUCCESS && *out) attach(*out, graph);
    free(pattern.edges.items);
    return status;
}

int fs_graph_map(fs_comm *comm, const fs_graph *graph, int *vertex) {
    fs_pattern pattern = {comm, graph->vertices, .edges = edges_of(graph)};
    int status = fs_topo_map(&pattern, vertex);
    free(pattern.edges.items);
    return status;
}

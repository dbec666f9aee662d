// Process topologies. The constructors take valid arguments and are collective over `comm`; *out is
// NULL on a rank that is left out. With `reorder`, a component chooses who plays which vertex.
#ifndef FS_TOPO_TOPO_H
#define FS_TOPO_TOPO_H

#include "comm/comm.h"
#include "core/select.h"

// Vertices are numbered in row-major order.
typedef struct {
    int axes;
    const int *extents, *periods;
} fs_grid;

// The neighbours of vertex v are those of `edges` from ends[v - 1] up to ends[v].
typedef struct {
    int vertices;
    const int *ends, *edges;
} fs_graph;

typedef struct {
    int from, to, weight;
} fs_edge;

typedef struct {
    fs_edge *items; // from fs_allocate
    size_t count;
} fs_edges;

typedef struct {
    fs_topology base;
    union { // by base.kind
        fs_grid grid;
        fs_graph graph;
        bool weighted;
    };
    size_t used;
    int storage[]; // of every array above
} fs_topo;

extern const fs_framework fs_topo_framework;

// ---- Grids

// Writes `count` factors of `product` that are as close together as can be, largest first.
void fs_grid_balance(int product, int count, int *factors);

int fs_grid_vertices(const fs_grid *grid);
int fs_grid_coordinate(const fs_grid *grid, int vertex, int axis);
// The vertex `distance` steps along an axis, or MPI_PROC_NULL beyond an edge.
int fs_grid_step(const fs_grid *grid, int vertex, int axis, int64_t distance);

int fs_grid_create(fs_comm *comm, const fs_grid *grid, bool reorder, fs_comm **out);
// Splits a grid's communicator into those of the axes that are `kept`.
int fs_grid_slice(fs_comm *comm, const fs_grid *grid, const int *kept, fs_comm **out);
// Local. The vertex that this rank should play, or MPI_UNDEFINED.
int fs_grid_map(fs_comm *comm, const fs_grid *grid, int *vertex);

// ---- Graphs

// Where a vertex's edges start; for the vertex after the last, how many edges there are.
static inline int fs_graph_start(const fs_graph *graph, int vertex) {
    return vertex > 0 ? graph->ends[vertex - 1] : 0;
}

fs_neighbours fs_graph_neighbours(const fs_graph *graph, int vertex);

int fs_graph_create(fs_comm *comm, const fs_graph *graph, bool reorder, fs_comm **out);
int fs_graph_map(fs_comm *comm, const fs_graph *graph, int *vertex);

// ---- Distributed graphs

// One rank's share. Over all ranks, each list holds every edge once.
typedef struct {
    fs_edges outgoing, incoming;
    bool adjacent; // every rank has listed just the edges of its own vertex
    bool weighted;
} fs_graph_share;

// The lists may be replaced, and remain the caller's to free.
int fs_dist_graph_create(fs_comm *comm, fs_graph_share *share, bool reorder, fs_comm **out);

#endif

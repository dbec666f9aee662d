// Inside the framework: what a component is asked, and what the kinds of topology share.
#ifndef FS_TOPO_COMPONENT_H
#define FS_TOPO_COMPONENT_H

#include "topo/topo.h"

// Who talks to whom. It is the subject of the selection.
typedef struct {
    fs_comm *comm;
    int vertices;
    const fs_grid *grid; // or else:
    fs_edges edges;
    bool scattered; // each rank has only some of the edges
    bool reorder;
    bool alone; // the call is local, and yet every rank must come to the same answer
} fs_pattern;

typedef struct {
    fs_component base;
    // The processes that play the vertices, in the vertices' order.
    int (*cast)(const fs_pattern *pattern, fs_group **out);
} fs_topo_component;

// These select a component. The new communicator has no topology yet.
int fs_topo_create(fs_pattern *pattern, fs_comm **out);
int fs_topo_map(fs_pattern *pattern, int *vertex);

// Gives `comm` a topology with room for this many integers, which the other two hand out.
fs_topo *fs_topo_attach(fs_comm *comm, int kind, size_t integers);
int *fs_topo_reserve(fs_topo *topo, size_t count);
const int *fs_topo_keep(fs_topo *topo, const int *values, int count);

// Collective. Moves each edge to the rank that `addressee` names. Edges that start and end their
// journey together stay in order.
int fs_edges_deliver(fs_comm *comm, fs_edges *edges, int (*addressee)(const fs_edge *edge));

#endif

// Seating a pattern's vertices so that little weight crosses between nodes, and then between NUMA
// nodes. All of it is local and deterministic.
#ifndef FS_TOPO_HWLOC_LAYOUT_H
#define FS_TOPO_HWLOC_LAYOUT_H

#include "topo/component.h"

enum { FS_TIER_NODE, FS_TIER_NUMA, FS_TIERS };

// A process, and where it runs.
typedef struct {
    int rank;
    int home[FS_TIERS];
} fs_topo_slot;

// Gives each vertex a slot's rank. At first, slots[v] is rank v and holds vertex v; that is kept
// wherever nothing better is found. The slots end up in another order.
void fs_topo_layout_solve(const fs_pattern *pattern, fs_topo_slot *slots, int *ranks);

// ---- For the ways to cut a set of vertices in two

typedef struct {
    const fs_grid *grid; // may be NULL
    // Every edge in both directions, sorted by its ends; none is a loop or has no weight.
    fs_edge *edges;
    size_t *starts;            // of each vertex's edges, and of those that would follow the last's
    const fs_topo_slot *slots; // sorted by home
    int *vertex_at, *slot_of;
    int64_t *scores; // of each vertex
} fs_topo_layout;

// The slots from `first` up to `end`.
typedef struct {
    int first, end;
} fs_row;

static inline bool fs_row_holds(const fs_topo_layout *layout, fs_row row, int vertex) {
    return layout->slot_of[vertex] >= row.first && layout->slot_of[vertex] < row.end;
}

// Each scores the row's vertices, such that it is cheap to cut off the `left` lowest.
void fs_score_by_axis(fs_topo_layout *layout, fs_row row);
int fs_score_by_metis(fs_topo_layout *layout, fs_row row, int left);

#endif

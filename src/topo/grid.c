// The coordinates of a grid's vertices.
#include "topo/topo.h"

// How many vertices the axes from `first` on span.
static int span_from(const fs_grid *grid, int first) {
    int span = 1;
    for (int axis = first; axis < grid->axes; axis++) span *= grid->extents[axis];
    return span;
}

int fs_grid_vertices(const fs_grid *grid) { return span_from(grid, 0); }

int fs_grid_coordinate(const fs_grid *grid, int vertex, int axis) {
    return vertex / span_from(grid, axis + 1) % grid->extents[axis];
}

int fs_grid_step(const fs_grid *grid, int vertex, int axis, int64_t distance) {
    int extent = grid->extents[axis], from = fs_grid_coordinate(grid, vertex, axis);
    int64_t to = from + distance;
    if (grid->periods[axis]) to = (to % extent + extent) % extent;
    if (to < 0 || to >= extent) return MPI_PROC_NULL;
    return vertex + ((int)to - from) * span_from(grid, axis + 1);
}

// Making communicators with Cartesian topologies.
#include "topo/component.h"

#include <stdlib.h>

static void attach(fs_comm *comm, const fs_grid *grid) {
    size_t axes = (size_t)grid->axes;
    fs_topo *topo = fs_topo_attach(comm, MPI_CART, 4 * axes);
    topo->grid = (fs_grid){grid->axes, fs_topo_keep(topo, grid->extents, grid->axes),
                           fs_topo_keep(topo, grid->periods, grid->axes)};
    int *ranks = fs_topo_reserve(topo, 2 * axes);
    for (int i = 0; i < 2 * grid->axes; i++)
        ranks[i] = fs_grid_step(grid, comm->rank, i / 2, i % 2 ? 1 : -1);
    topo->base.sources = topo->base.destinations = (fs_neighbours){2 * grid->axes, ranks};
}

int fs_grid_create(fs_comm *comm, const fs_grid *grid, bool reorder, fs_comm **out) {
    FS_TRY(
        fs_topo_create(&(fs_pattern){comm, fs_grid_vertices(grid), grid, .reorder = reorder}, out));
    if (*out) attach(*out, grid);
    return MPI_SUCCESS;
}

int fs_grid_map(fs_comm *comm, const fs_grid *grid, int *vertex) {
    return fs_topo_map(&(fs_pattern){comm, fs_grid_vertices(grid), grid}, vertex);
}

int fs_grid_slice(fs_comm *comm, const fs_grid *grid, const int *kept, fs_comm **out) {
    int *extents = fs_allocate_zeroed(2 * (size_t)grid->axes, sizeof *extents);
    int *periods = extents + grid->axes, axes = 0, colour = 0;
    for (int axis = 0; axis < grid->axes; axis++) {
        if (kept[axis]) {
            extents[axes] = grid->extents[axis];
            periods[axes++] = grid->periods[axis];
        } else {
            colour = colour * grid->extents[axis] + fs_grid_coordinate(grid, comm->rank, axis);
        }
    }
    int status = fs_comm_split(comm, colour, comm->rank, out);
    if (status == MPI_SUCCESS) attach(*out, &(fs_grid){axes, extents, periods});
    free(extents);
    return status;
}

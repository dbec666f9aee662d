// Cartesian topologies.
#include "mpi/topo/topology.h"

#include <stdlib.h>

static int check_dims(int ndims, const int dims[], int least) {
    if (ndims < 0) return fs_error(MPI_ERR_DIMS, "ndims is %d", ndims);
    FS_CHECK_ARRAY(dims, ndims);
    for (int axis = 0; axis < ndims; axis++)
        if (dims[axis] < least) return fs_error(MPI_ERR_DIMS, "dims[%d] is %d", axis, dims[axis]);
    return MPI_SUCCESS;
}

static int fill_dims(int nnodes, int ndims, int dims[]) {
    FS_TRY(check_dims(ndims, dims, 0));
    if (nnodes < 1) return fs_error(MPI_ERR_ARG, "nnodes is %d", nnodes);
    int rest = nnodes, open = 0;
    for (int axis = 0; axis < ndims; axis++) {
        if (dims[axis] == 0)
            open++;
        else if (rest % dims[axis] == 0)
            rest /= dims[axis];
        else
            return fs_error(MPI_ERR_DIMS, "the given dimensions do not divide %d nodes", nnodes);
    }
    if (open == 0 && rest > 1)
        return fs_error(MPI_ERR_DIMS, "the given dimensions make %d nodes, not %d", nnodes / rest,
                        nnodes);
    int *factors = fs_allocate_zeroed((size_t)open, sizeof *factors);
    fs_grid_balance(rest, open, factors);
    for (int axis = 0, next = 0; axis < ndims; axis++)
        if (dims[axis] == 0) dims[axis] = factors[next++];
    free(factors);
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Dims_create);
int PMPI_Dims_create(int nnodes, int ndims, int dims[]) {
    return FS_CALL(FS_NO_OWNER, fill_dims(nnodes, ndims, dims));
}

// ---- Making

static int check_grid(MPI_Comm handle, const fs_grid *grid, fs_comm **comm) {
    FS_TRY(fs_intracomm_from(handle, comm));
    FS_TRY(check_dims(grid->axes, grid->extents, 1));
    FS_TRY(fs_check_array(grid->periods, grid->axes, "periods"));
    int room = (*comm)->size;
    for (int axis = 0; axis < grid->axes; axis++) room /= grid->extents[axis];
    if (room > 0) return MPI_SUCCESS;
    return fs_error(MPI_ERR_ARG, "the grid is larger than the communicator's %d ranks",
                    (*comm)->size);
}

static int create(MPI_Comm handle, const fs_grid *grid, bool reorder, MPI_Comm *comm_cart) {
    fs_comm *comm, *made;
    FS_CHECK_POINTER(comm_cart);
    *comm_cart = MPI_COMM_NULL; // programs look at it even after an error
    FS_TRY(check_grid(handle, grid, &comm));
    FS_TRY(fs_grid_create(comm, grid, reorder, &made));
    *comm_cart = fs_comm_handle(made, handle);
    return MPI_SUCCESS;
}

static int map(MPI_Comm handle, const fs_grid *grid, int *newrank) {
    fs_comm *comm;
    FS_TRY(check_grid(handle, grid, &comm));
    FS_CHECK_POINTER(newrank);
    return fs_grid_map(comm, grid, newrank);
}

static int grid_from(MPI_Comm handle, fs_comm **comm, const fs_grid **out) {
    const fs_topo *topo;
    FS_TRY(fs_topo_from(handle, MPI_CART, comm, &topo));
    *out = &topo->grid;
    return MPI_SUCCESS;
}

static int slice(MPI_Comm handle, const int remain_dims[], MPI_Comm *newcomm) {
    fs_comm *comm, *made;
    const fs_grid *grid;
    FS_TRY(grid_from(handle, &comm, &grid));
    FS_CHECK_ARRAY(remain_dims, grid->axes);
    FS_CHECK_POINTER(newcomm);
    FS_TRY(fs_grid_slice(comm, grid, remain_dims, &made));
    *newcomm = fs_comm_handle(made, handle);
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Cart_create);
int PMPI_Cart_create(MPI_Comm comm_old, int ndims, const int dims[], const int periods[],
                     int reorder, MPI_Comm *comm_cart) {
    fs_grid grid = {ndims, dims, periods};
    return FS_CALL(comm_old, create(comm_old, &grid, reorder, comm_cart));
}

FS_PROFILED(MPI_Cart_map);
int PMPI_Cart_map(MPI_Comm comm, int ndims, const int dims[], const int periods[], int *newrank) {
    fs_grid grid = {ndims, dims, periods};
    return FS_CALL(comm, map(comm, &grid, newrank));
}

FS_PROFILED(MPI_Cart_sub);
int PMPI_Cart_sub(MPI_Comm comm, const int remain_dims[], MPI_Comm *newcomm) {
    return FS_CALL(comm, slice(comm, remain_dims, newcomm));
}

// ---- Questions

static int count_axes(MPI_Comm handle, int *ndims) {
    fs_comm *comm;
    const fs_grid *grid;
    FS_TRY(grid_from(handle, &comm, &grid));
    FS_CHECK_POINTER(ndims);
    *ndims = grid->axes;
    return MPI_SUCCESS;
}

static int store_coordinates(const fs_grid *grid, int vertex, int maxdims, int coords[]) {
    if (maxdims < grid->axes)
        return fs_error(MPI_ERR_ARG, "maxdims is %d, and the grid has %d dimensions", maxdims,
                        grid->axes);
    FS_CHECK_ARRAY(coords, grid->axes);
    for (int axis = 0; axis < grid->axes; axis++)
        coords[axis] = fs_grid_coordinate(grid, vertex, axis);
    return MPI_SUCCESS;
}

static int describe(MPI_Comm handle, int maxdims, int dims[], int periods[], int coords[]) {
    fs_comm *comm;
    const fs_grid *grid;
    FS_TRY(grid_from(handle, &comm, &grid));
    FS_TRY(store_coordinates(grid, comm->rank, maxdims, coords));
    FS_TRY(fs_array_return(grid->extents, grid->axes, dims, maxdims, "dims"));
    return fs_array_return(grid->periods, grid->axes, periods, maxdims, "periods");
}

static int locate(MPI_Comm handle, int rank, int maxdims, int coords[]) {
    fs_comm *comm;
    const fs_grid *grid;
    FS_TRY(grid_from(handle, &comm, &grid));
    FS_TRY(fs_check_vertex(rank, comm->size));
    return store_coordinates(grid, rank, maxdims, coords);
}

static int rank_at(MPI_Comm handle, const int coords[], int *rank) {
    fs_comm *comm;
    const fs_grid *grid;
    FS_TRY(grid_from(handle, &comm, &grid));
    FS_CHECK_ARRAY(coords, grid->axes);
    FS_CHECK_POINTER(rank);
    int vertex = 0;
    for (int axis = 0; axis < grid->axes; axis++) {
        vertex = fs_grid_step(grid, vertex, axis, coords[axis]);
        if (vertex == MPI_PROC_NULL)
            return fs_error(MPI_ERR_ARG,
                            "coords[%d] is %d, outside a dimension of %d that is not periodic",
                            axis, coords[axis], grid->extents[axis]);
    }
    *rank = vertex;
    return MPI_SUCCESS;
}

static int shift(MPI_Comm handle, int direction, int64_t disp, int *rank_source, int *rank_dest) {
    fs_comm *comm;
    const fs_grid *grid;
    FS_TRY(grid_from(handle, &comm, &grid));
    if (direction < 0 || direction >= grid->axes)
        return fs_error(MPI_ERR_ARG, "the direction %d is not among the grid's %d dimensions",
                        direction, grid->axes);
    FS_CHECK_POINTER(rank_source);
    FS_CHECK_POINTER(rank_dest);
    *rank_source = fs_grid_step(grid, comm->rank, direction, -disp);
    *rank_dest = fs_grid_step(grid, comm->rank, direction, disp);
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Cartdim_get);
int PMPI_Cartdim_get(MPI_Comm comm, int *ndims) { return FS_CALL(comm, count_axes(comm, ndims)); }

FS_PROFILED(MPI_Cart_get);
int PMPI_Cart_get(MPI_Comm comm, int maxdims, int dims[], int periods[], int coords[]) {
    return FS_CALL(comm, describe(comm, maxdims, dims, periods, coords));
}

FS_PROFILED(MPI_Cart_coords);
int PMPI_Cart_coords(MPI_Comm comm, int rank, int maxdims, int coords[]) {
    return FS_CALL(comm, locate(comm, rank, maxdims, coords));
}

FS_PROFILED(MPI_Cart_rank);
int PMPI_Cart_rank(MPI_Comm comm, const int coords[], int *rank) {
    return FS_CALL(comm, rank_at(comm, coords, rank));
}

FS_PROFILED(MPI_Cart_shift);
int PMPI_Cart_shift(MPI_Comm comm, int direction, int disp, int *rank_source, int *rank_dest) {
    return FS_CALL(comm, shift(comm, direction, disp, rank_source, rank_dest));
}

// Cartesian topologies: a 2x3 grid, periodic in its second dimension, that leaves one rank out.
// ranks: 7
#include "../check.h"

static const int extents[] = {2, 3}, periods[] = {0, 1};

static void check_shape(MPI_Comm grid) {
    int kind, axes, dims[2], wraps[2], coords[2], found;
    MPI_Topo_test(grid, &kind);
    CHECK_EQUAL(kind, MPI_CART);
    MPI_Cartdim_get(grid, &axes);
    CHECK_EQUAL(axes, 2);
    MPI_Cart_get(grid, 2, dims, wraps, coords);
    CHECK(!memcmp(dims, extents, sizeof dims) && !memcmp(wraps, periods, sizeof wraps));
    CHECK(coords[0] == rank / 3 && coords[1] == rank % 3);
    MPI_Cart_coords(grid, 5, 2, coords);
    CHECK(coords[0] == 1 && coords[1] == 2);
    MPI_Cart_rank(grid, (int[]){1, -4}, &found);
    CHECK_EQUAL(found, 5);
}

static void check_shifts(MPI_Comm grid) {
    int source, destination;
    MPI_Cart_shift(grid, 0, 1, &source, &destination);
    CHECK_EQUAL(source, rank < 3 ? MPI_PROC_NULL : rank - 3);
    CHECK_EQUAL(destination, rank < 3 ? rank + 3 : MPI_PROC_NULL);
    MPI_Cart_shift(grid, 1, INT32_MIN, &source, &destination); // one step up, modulo 3
    CHECK_EQUAL(source, rank / 3 * 3 + (rank + 2) % 3);
    CHECK_EQUAL(destination, rank / 3 * 3 + (rank + 1) % 3);
}

static void check_slices(MPI_Comm grid) {
    MPI_Comm row, point;
    int extent, period, coordinate, sum, axes, size;
    MPI_Cart_sub(grid, (int[]){0, 1}, &row);
    MPI_Cart_get(row, 1, &extent, &period, &coordinate);
    CHECK(extent == 3 && period && coordinate == rank % 3);
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, row);
    CHECK_EQUAL(sum, rank < 3 ? 3 : 12);
    MPI_Cart_sub(row, (int[]){0}, &point);
    MPI_Cartdim_get(point, &axes);
    MPI_Comm_size(point, &size);
    CHECK(axes == 0 && size == 1);
    MPI_Comm_free(&point);
    MPI_Comm_free(&row);
}

// The duplicate outlives its parent.
static void replace_by_duplicate(MPI_Comm *grid) {
    MPI_Comm first, second;
    MPI_Request request;
    MPI_Comm_dup(*grid, &first);
    MPI_Comm_idup(first, &second, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_free(grid);
    MPI_Comm_free(&first);
    *grid = second;
}

static void check_misuse(MPI_Comm grid) {
    int out[2];
    MPI_Comm made;
    CHECK_ERROR(MPI_Cart_create(grid, 2, (int[]){65536, 65536}, periods, 0, &made), MPI_ERR_ARG);
    CHECK_ERROR(MPI_Cart_create(grid, 2, (int[]){2, 0}, periods, 0, &made), MPI_ERR_DIMS);
    CHECK_ERROR(MPI_Cart_rank(grid, (int[]){2, 0}, out), MPI_ERR_ARG);
    CHECK_ERROR(MPI_Cart_coords(grid, 6, 2, out), MPI_ERR_RANK);
    CHECK_ERROR(MPI_Cart_coords(grid, 0, 1, out), MPI_ERR_ARG);
    CHECK_ERROR(MPI_Cart_shift(grid, 2, 1, out, out + 1), MPI_ERR_ARG);
    CHECK_ERROR(MPI_Cartdim_get(MPI_COMM_WORLD, out), MPI_ERR_TOPOLOGY);
    CHECK_ERROR(MPI_Graphdims_get(grid, out, out + 1), MPI_ERR_TOPOLOGY);
}

static void check_dims(void) {
    int dims[] = {0, 5, 0};
    MPI_Dims_create(360, 3, dims);
    CHECK(dims[0] == 9 && dims[1] == 5 && dims[2] == 8);
    CHECK_ERROR(MPI_Dims_create(720, 3, dims), MPI_ERR_DIMS);
    CHECK_ERROR(MPI_Dims_create(7, 2, (int[]){3, 0}), MPI_ERR_DIMS);
    CHECK_ERROR(MPI_Dims_create(0, 1, (int[]){0}), MPI_ERR_ARG);
    CHECK_EQUAL(MPI_Dims_create(1, 0, NULL), MPI_SUCCESS);
}

int main(void) {
    test_start();
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    check_dims();
    MPI_Comm grid;
    MPI_Cart_create(MPI_COMM_WORLD, 2, extents, periods, 0, &grid);
    CHECK_EQUAL(grid == MPI_COMM_NULL, rank == 6);
    if (grid != MPI_COMM_NULL) {
        replace_by_duplicate(&grid);
        check_shape(grid);
        check_shifts(grid);
        check_slices(grid);
        check_misuse(grid);
        MPI_Comm_free(&grid);
    }
    return test_finish();
}

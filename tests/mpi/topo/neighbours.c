// Neighbourhood collectives on a grid whose rings are so short that neighbours repeat.
// ranks: 1 2 3
// routes: default tcp
#include "../check.h"

enum { AXES = 3, BLOCKS = 2 * AXES, UNTOUCHED = -1 };

static MPI_Comm grid;
static int sent[BLOCKS], got[BLOCKS];

// Block i of the neighbour's facing side, or its first in an allgather, lands at `places[i]`.
static void expect(bool personal, const int *places) {
    for (int i = 0; i < BLOCKS; i++) {
        int ends[2];
        MPI_Cart_shift(grid, i / 2, 1, &ends[0], &ends[1]);
        int from = ends[i % 2], block = personal ? i ^ 1 : 0;
        CHECK_EQUAL(got[places[i]], from == MPI_PROC_NULL ? UNTOUCHED : 100 * from + block);
        got[places[i]] = UNTOUCHED;
    }
}

static void check_grid(void) {
    int ones[BLOCKS], up[BLOCKS], down[BLOCKS];
    MPI_Count large_ones[BLOCKS];
    MPI_Aint large_down[BLOCKS], bytes_up[BLOCKS], bytes_down[BLOCKS];
    MPI_Datatype types[BLOCKS];
    for (int i = 0; i < BLOCKS; i++) {
        sent[i] = 100 * rank + i, got[i] = UNTOUCHED, types[i] = MPI_INT;
        large_ones[i] = ones[i] = 1, up[i] = i, large_down[i] = down[i] = BLOCKS - 1 - i;
        bytes_up[i] = up[i] * (int)sizeof(int), bytes_down[i] = down[i] * (int)sizeof(int);
    }
    MPI_Neighbor_allgather(sent, 1, MPI_INT, got, 1, MPI_INT, grid);
    expect(false, up);
    MPI_Neighbor_allgatherv_c(sent, 1, MPI_INT, got, large_ones, large_down, MPI_INT, grid);
    expect(false, down);
    MPI_Neighbor_alltoall(sent, 1, MPI_INT, got, 1, MPI_INT, grid);
    expect(true, up);

    MPI_Request request;
    MPI_Ineighbor_alltoallv(sent, ones, up, MPI_INT, got, ones, down, MPI_INT, grid, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect(true, down);
    MPI_Neighbor_alltoallw_init(sent, ones, bytes_up, types, got, ones, bytes_down, types, grid,
                                MPI_INFO_NULL, &request);
    for (int round = 0; round < 2; round++) {
        MPI_Start(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        expect(true, down);
    }
    MPI_Request_free(&request);
}

// A chain of doubled edges: blocks arrive in order, and its ends have a side with no arrays.
static void check_chain(void) {
    int in = rank > 0 ? 2 : 0, out = rank < ranks - 1 ? 2 : 0, ones[] = {1, 1}, up[] = {0, 1};
    MPI_Comm chain;
    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, in, (int[]){left, left}, MPI_UNWEIGHTED, out,
                                   (int[]){right, right}, MPI_UNWEIGHTED, MPI_INFO_NULL, 0, &chain);
    MPI_Neighbor_alltoallv(sent, out ? ones : NULL, out ? up : NULL, MPI_INT, got, in ? ones : NULL,
                           in ? up : NULL, MPI_INT, chain);
    for (int i = 0; i < 2; i++) CHECK_EQUAL(got[i], in ? 100 * left + i : UNTOUCHED);
    MPI_Comm_free(&chain);
}

int main(void) {
    test_start();
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Cart_create(MPI_COMM_WORLD, AXES, (int[]){ranks, 1, 1}, (int[]){1, 0, 1}, 0, &grid);
    check_grid();
    check_chain();
    CHECK_ERROR(MPI_Neighbor_alltoall(MPI_IN_PLACE, 1, MPI_INT, got, 1, MPI_INT, grid),
                MPI_ERR_BUFFER);
    CHECK_ERROR(MPI_Neighbor_alltoall(sent, 1, MPI_INT, got, 1, MPI_INT, MPI_COMM_WORLD),
                MPI_ERR_TOPOLOGY);
    MPI_Comm_free(&grid);
    return test_finish();
}

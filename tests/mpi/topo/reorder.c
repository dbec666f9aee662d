// A square grid on four nodes, given in each kind of topology, goes from strips to quadrants.
// ranks: 16
// env: FARSIDE_NODES=4
#include "../check.h"

enum { MOST = 64, NODES = 4 };

static int side, ends[MOST], edges[4 * MOST];

static void describe_grid(void) {
    while (side * side < ranks) side++;
    CHECK(side * side == ranks && ranks <= MOST);
    for (int vertex = 0, count = 0; vertex < ranks; ends[vertex++] = count)
        for (int other = 0; other < ranks; other++)
            if (abs(vertex / side - other / side) + abs(vertex % side - other % side) == 1)
                edges[count++] = other;
}

// Counts the edges between nodes, as the neighbours themselves report them.
static void expect_cut(MPI_Comm *comm, int expected) {
    int node = rank * NODES / ranks, others[] = {node, node, node, node}, cut = 0;
    MPI_Neighbor_allgather(&node, 1, MPI_INT, others, 1, MPI_INT, *comm);
    for (int i = 0; i < 4; i++) cut += others[i] != node;
    MPI_Allreduce(MPI_IN_PLACE, &cut, 1, MPI_INT, MPI_SUM, *comm);
    CHECK_EQUAL(cut / 2, expected);
    MPI_Comm_free(comm);
}

static void expect_rank(MPI_Comm comm, int expected) {
    int vertex;
    MPI_Comm_rank(comm, &vertex);
    CHECK_EQUAL(vertex, expected);
}

static void check_all_kinds(int reorder) {
    int grid_cut = (reorder ? 2 : 3) * side, graph_cut = FS_HAVE_METIS ? grid_cut : 3 * side;
    int dims[] = {side, side}, periods[] = {0, 0}, mapped = rank;
    MPI_Comm comm;
    MPI_Cart_create(MPI_COMM_WORLD, 2, dims, periods, reorder, &comm);
    // Mapping is local, so half of the ranks can do it without the rest.
    if (reorder && rank % 2) MPI_Cart_map(MPI_COMM_WORLD, 2, dims, periods, &mapped);
    if (!reorder || rank % 2) expect_rank(comm, mapped);
    expect_cut(&comm, grid_cut);

    MPI_Graph_create(MPI_COMM_WORLD, ranks, ends, edges, reorder, &comm);
    if (reorder && rank % 2) MPI_Graph_map(MPI_COMM_WORLD, ranks, ends, edges, &mapped);
    if (!reorder || rank % 2) expect_rank(comm, mapped);
    expect_cut(&comm, graph_cut);

    int start = rank ? ends[rank - 1] : 0, degree = ends[rank] - start;
    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, degree, edges + start, MPI_UNWEIGHTED, degree,
                                   edges + start, MPI_UNWEIGHTED, MPI_INFO_NULL, reorder, &comm);
    expect_cut(&comm, graph_cut);
}

int main(void) {
    // A rank that may run on one NUMA node only would be seated by that too, unlike in a map.
    setenv("HWLOC_SYNTHETIC", "numa:1 pu:2", true);
    test_start();
    if (!FS_HAVE_HWLOC) return test_skip("built without hwloc");
    describe_grid();
    check_all_kinds(false);
    check_all_kinds(true);
    return test_finish();
}

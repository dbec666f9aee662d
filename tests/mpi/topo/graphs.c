// Graphs and distributed graphs report the edges that they were given.
// ranks: 1 5
// routes: default mixed
#include "../check.h"

enum { MOST = 8 };

// A star around vertex 0, which lists its neighbours downwards.
static void check_graph(void) {
    int ends[MOST], edges[2 * MOST], spokes = ranks - 1, found[2 * MOST], found_ends[MOST], n, m;
    for (int i = 0; i < ranks; i++) ends[i] = spokes + i;
    for (int i = 0; i < 2 * spokes; i++) edges[i] = i < spokes ? spokes - i : 0;
    MPI_Comm star, none;
    MPI_Graph_create(MPI_COMM_WORLD, ranks, ends, edges, 0, &star);
    MPI_Graphdims_get(star, &n, &m);
    CHECK(n == ranks && m == 2 * spokes);
    MPI_Graph_get(star, MOST, 2 * MOST, found_ends, found);
    CHECK(!memcmp(found_ends, ends, n * sizeof *ends) && !memcmp(found, edges, m * sizeof *edges));
    MPI_Graph_neighbors_count(star, rank, &n);
    CHECK_EQUAL(n, rank ? 1 : spokes);
    found[0] = found[1] = -1;
    MPI_Graph_neighbors(star, 0, 1, found);
    CHECK(found[0] == (spokes ? spokes : -1) && found[1] == -1);
    CHECK_ERROR(MPI_Graph_neighbors_count(star, ranks, &n), MPI_ERR_RANK);
    MPI_Comm_free(&star);

    MPI_Graph_create(MPI_COMM_WORLD, 0, NULL, NULL, 1, &none);
    CHECK(none == MPI_COMM_NULL);
    CHECK_ERROR(MPI_Graph_create(MPI_COMM_WORLD, 1, (int[]){1}, (int[]){1}, 0, &none),
                MPI_ERR_RANK);
    CHECK_ERROR(MPI_Graph_create(MPI_COMM_WORLD, 1, (int[]){-1}, edges, 0, &none), MPI_ERR_ARG);
}

static int weight_of(int from, int to) { return 10 * from + to; }

// Each vertex has an edge to itself and to every later one.
static void check_triangle(MPI_Comm *comm) {
    int vertex, in, out, weighted, sources[MOST], targets[MOST], in_weights[MOST],
        out_weights[MOST];
    MPI_Comm_rank(*comm, &vertex);
    MPI_Dist_graph_neighbors_count(*comm, &in, &out, &weighted);
    CHECK(in == vertex + 1 && out == ranks - vertex && weighted);
    MPI_Dist_graph_neighbors(*comm, MOST, sources, in_weights, MOST, targets, out_weights);
    unsigned before = 0, after = 0;
    for (int i = 0; i < in; i++) {
        before |= 1U << sources[i];
        CHECK_EQUAL(in_weights[i], weight_of(sources[i], vertex));
    }
    for (int i = 0; i < out; i++) {
        after |= 1U << targets[i];
        CHECK_EQUAL(out_weights[i], weight_of(vertex, targets[i]));
    }
    CHECK(before == (2U << vertex) - 1 && after == (1U << ranks) - (1U << vertex));
    MPI_Comm_free(comm);
}

static void check_distributed(int reorder) {
    int sources[MOST], targets[MOST], in_weights[MOST], out_weights[MOST], degree = ranks - right;
    MPI_Comm comm;
    for (int i = 0; i < degree; i++) out_weights[i] = weight_of(right, targets[i] = right + i);
    MPI_Dist_graph_create(MPI_COMM_WORLD, 1, &right, &degree, targets, out_weights, MPI_INFO_NULL,
                          reorder, &comm);
    check_triangle(&comm);

    for (int i = 0; i <= rank; i++) in_weights[i] = weight_of(sources[i] = i, rank);
    for (int i = 0; i < ranks - rank; i++) out_weights[i] = weight_of(rank, targets[i] = rank + i);
    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, rank + 1, sources, in_weights, ranks - rank,
                                   targets, out_weights, MPI_INFO_NULL, reorder, &comm);
    check_triangle(&comm);
}

static int create_one_edge(int to, int weight) {
    MPI_Comm comm;
    return MPI_Dist_graph_create(MPI_COMM_WORLD, 1, &rank, (int[]){1}, &to, &weight, MPI_INFO_NULL,
                                 0, &comm);
}

int main(void) {
    test_start();
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    check_graph();
    check_distributed(false);
    check_distributed(true);
    CHECK_ERROR(create_one_edge(ranks, 1), MPI_ERR_RANK);
    CHECK_ERROR(create_one_edge(0, -1), MPI_ERR_ARG);
    return test_finish();
}

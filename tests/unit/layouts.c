// Factoring a number of ranks into a grid, and sloting vertices on nodes and NUMA nodes.
#include "topo/hwloc/layout.h"

#include "unit.h"

#include <limits.h>
#include <signal.h>

// The least difference between the largest and the smallest of `count` factors, by trying them all.
static int least_spread(int product, int count, int first, int previous) {
    if (count == 0) return product == 1 ? first - previous : INT_MAX;
    int least = INT_MAX;
    for (int factor = 1; factor <= FS_MIN(product, previous); factor++) {
        if (product % factor) continue;
        int spread = least_spread(product / factor, count - 1, first ? first : factor, factor);
        least = FS_MIN(least, spread);
    }
    return least;
}

static int spread_of_balance(int product, int count) {
    int factors[40], rest = product;
    fs_grid_balance(product, count, factors);
    for (int i = 0; i < count; rest /= factors[i++])
        assert_true(rest % factors[i] == 0 && (i == 0 || factors[i] <= factors[i - 1]));
    assert_int_equal(rest, 1);
    return factors[0] - factors[count - 1];
}

static void factors_are_as_even_as_can_be(FS_UNUSED void **state) {
    for (int product = 1; product <= 1500; product++)
        for (int count = 1; count <= 5; count++)
            assert_int_equal(spread_of_balance(product, count),
                             least_spread(product, count, 0, INT_MAX));
    assert_int_equal(spread_of_balance(INT_MAX, 2), INT_MAX - 1);
    assert_int_equal(spread_of_balance(1 << 30, 40), 1);
    for (int count = 9; count <= 40; count++) // the int with the most divisors, whose largest is 19
        assert_in_range(spread_of_balance(2095133040, count), 1, 18);
}

#if FS_HAVE_HWLOC

enum { MOST = 100 };

typedef struct {
    int64_t between[FS_TIERS];
} cut;

static fs_edge edges[4 * MOST];
static fs_topo_slot slots[MOST];

static cut cut_of(size_t edge_count, const int *players) {
    cut found = {0};
    for (const fs_edge *edge = edges; edge < edges + edge_count; edge++) {
        const int *a = slots[players[edge->from]].home, *b = slots[players[edge->to]].home;
        if (a[FS_TIER_NODE] != b[FS_TIER_NODE])
            found.between[FS_TIER_NODE] += edge->weight;
        else if (a[FS_TIER_NUMA] != b[FS_TIER_NUMA])
            found.between[FS_TIER_NUMA] += edge->weight;
    }
    return found;
}

// The result must be a permutation that is better than the given order, or else is that order.
static cut solve(const fs_pattern *pattern, size_t edge_count, cut *given) {
    int players[MOST], order[MOST], uses[MOST] = {0};
    fs_topo_slot sorted[MOST];
    fs_topo_layout_solve(pattern, memcpy(sorted, slots, sizeof slots), players);
    for (int vertex = 0; vertex < pattern->vertices; vertex++) {
        order[vertex] = vertex;
        assert_in_range(players[vertex], 0, pattern->vertices - 1);
        assert_int_equal(uses[players[vertex]]++, 0);
    }
    *given = cut_of(edge_count, order);
    cut found = cut_of(edge_count, players);
    int tier = found.between[FS_TIER_NODE] == given->between[FS_TIER_NODE];
    if (found.between[tier] >= given->between[tier])
        assert_memory_equal(players, order, pattern->vertices * sizeof *players);
    return found;
}

// Ranks fill the nodes in blocks, and each node's two NUMA nodes in turn.
static void check_grid(const fs_grid *grid, bool as_graph, int nodes, int before, cut expected) {
    int vertices = fs_grid_vertices(grid);
    size_t count = 0;
    for (int vertex = 0; vertex < vertices; vertex++) {
        slots[vertex] = (fs_topo_slot){vertex, {vertex * nodes / vertices, vertex % 2}};
        for (int axis = 0; axis < grid->axes; axis++) {
            edges[count] = (fs_edge){vertex, fs_grid_step(grid, vertex, axis, 1), 1};
            count += edges[count].to != MPI_PROC_NULL;
        }
    }
    fs_pattern pattern = {NULL, vertices, as_graph ? NULL : grid, {edges, as_graph ? count : 0}};
    cut given, found = solve(&pattern, count, &given);
    assert_int_equal(given.between[FS_TIER_NODE], before);
    assert_int_equal(found.between[FS_TIER_NODE], expected.between[FS_TIER_NODE]);
    assert_int_equal(found.between[FS_TIER_NUMA], expected.between[FS_TIER_NUMA]);
}

static const int open[3], closed[] = {1, 1};

static void grids_are_cut_into_blocks(FS_UNUSED void **state) {
    check_grid(&(fs_grid){2, (int[]){8, 8}, open}, false, 4, 24, (cut){{16, 4 * 4}});
    check_grid(&(fs_grid){2, (int[]){6, 6}, open}, false, 9, 36, (cut){{24, 9 * 2}});
    check_grid(&(fs_grid){3, (int[]){4, 4, 4}, open}, false, 8, 64, (cut){{48, 8 * 4}});
    check_grid(&(fs_grid){2, (int[]){2, 16}, closed}, false, 2, 32, (cut){{4, 2 * 2}});
}

static uint64_t seed;

static int below(int limit) { return (int)(test_random(&seed) % (uint64_t)limit); }

static void random_graphs_never_get_worse(FS_UNUSED void **state) {
    seed = (uint64_t)test_setting("TEST_SEED", 1);
    for (int round = 0; round < 300; round++) {
        int vertices = 1 + below(round % 2 ? 8 : MOST), count = below(4 * vertices);
        for (int i = 0; i < vertices; i++) slots[i] = (fs_topo_slot){i, {below(5), below(3)}};
        for (int i = 0; i < count; i++)
            edges[i] = (fs_edge){below(vertices), below(vertices), below(round % 3 ? 4 : INT_MAX)};
        solve(&(fs_pattern){.vertices = vertices, .edges = {edges, count}}, count, &(cut){0});
    }
}

static void ignore(FS_UNUSED int signal, FS_UNUSED siginfo_t *info, FS_UNUSED void *context) {}

static void metis_finds_the_blocks_and_leaves_no_trace(FS_UNUSED void **state) {
    if (!FS_HAVE_METIS) skip();
    struct sigaction ours = {.sa_sigaction = ignore, .sa_flags = SA_SIGINFO}, after;
    sigaction(SIGTERM, &ours, NULL);
    srand(5);
    int first = rand();
    srand(5);
    check_grid(&(fs_grid){2, (int[]){8, 8}, open}, true, 4, 24, (cut){{16, 4 * 4}});
    assert_int_equal(rand(), first);
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = SIG_DFL}, &after);
    assert_true(after.sa_sigaction == ignore && after.sa_flags & SA_SIGINFO);
}

#endif

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(factors_are_as_even_as_can_be),
#if FS_HAVE_HWLOC
        cmocka_unit_test(grids_are_cut_into_blocks),
        cmocka_unit_test(random_graphs_never_get_worse),
        cmocka_unit_test(metis_finds_the_blocks_and_leaves_no_trace),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

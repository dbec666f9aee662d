// Recursive bisection, one tier of the machine after another.
#include "topo/hwloc/layout.h"

#include "core/log.h"

#include <stdlib.h>
#include <string.h>

// ---- The edges

static int by_ends(const void *left, const void *right) {
    const fs_edge *a = left, *b = right;
    return a->from != b->from ? a->from - b->from : a->to - b->to;
}

static void add_both_ways(fs_edges *list, fs_edge edge) {
    if (edge.to == MPI_PROC_NULL || edge.to == edge.from || edge.weight == 0) return;
    list->items[list->count++] = edge;
    list->items[list->count++] = (fs_edge){edge.to, edge.from, edge.weight};
}

static void index_edges(fs_topo_layout *layout, const fs_pattern *pattern) {
    const fs_grid *grid = pattern->grid;
    size_t vertices = (size_t)pattern->vertices;
    size_t most = grid ? vertices * (size_t)grid->axes : pattern->edges.count;
    fs_edges list = {fs_allocate_zeroed(2 * most, sizeof(fs_edge))};
    for (size_t i = 0; i < pattern->edges.count; i++) add_both_ways(&list, pattern->edges.items[i]);
    for (int axis = 0; grid && axis < grid->axes; axis++)
        for (int vertex = 0; vertex < pattern->vertices; vertex++)
            add_both_ways(&list, (fs_edge){vertex, fs_grid_step(grid, vertex, axis, 1), 1});
    qsort(list.items, list.count, sizeof(fs_edge), by_ends);

    layout->edges = list.items;
    layout->starts = fs_allocate_zeroed(vertices + 1, sizeof *layout->starts);
    for (size_t i = 0; i < list.count; i++) layout->starts[list.items[i].from + 1]++;
    for (size_t vertex = 0; vertex < vertices; vertex++)
        layout->starts[vertex + 1] += layout->starts[vertex];
}

// The weight of the row's edges that join different homes.
static int64_t cut_of(const fs_topo_layout *layout, fs_row row, int tier) {
    int64_t weight = 0;
    for (int slot = row.first; slot < row.end; slot++) {
        int vertex = layout->vertex_at[slot];
        for (size_t i = layout->starts[vertex]; i < layout->starts[vertex + 1]; i++) {
            const fs_edge *edge = &layout->edges[i];
            if (edge->to > vertex && fs_row_holds(layout, row, edge->to) &&
                layout->slots[layout->slot_of[edge->to]].home[tier] !=
                    layout->slots[slot].home[tier])
                weight += edge->weight;
        }
    }
    return weight;
}

// ---- The slots

static int by_home(const void *left, const void *right) {
    const fs_topo_slot *a = left, *b = right;
    for (int tier = 0; tier < FS_TIERS; tier++)
        if (a->home[tier] != b->home[tier]) return a->home[tier] - b->home[tier];
    return a->rank - b->rank;
}

// The leading slots of a row that share their home.
static fs_row first_home(const fs_topo_layout *layout, fs_row row, int tier) {
    int end = row.first, home = layout->slots[end].home[tier];
    while (end < row.end && layout->slots[end].home[tier] == home) end++;
    return (fs_row){row.first, end};
}

static int count_homes(const fs_topo_layout *layout, fs_row row, int tier) {
    int homes = 0;
    for (; row.first < row.end; homes++) row.first = first_home(layout, row, tier).end;
    return homes;
}

static void place_vertices(fs_topo_layout *layout, fs_row row, const int *vertices) {
    for (int slot = row.first; slot < row.end; slot++) {
        layout->vertex_at[slot] = vertices[slot - row.first];
        layout->slot_of[layout->vertex_at[slot]] = slot;
    }
}

// ---- Cutting

static int by_score(const void *left, const void *right, void *context) {
    const int64_t *scores = context;
    int a = *(const int *)left, b = *(const int *)right;
    return scores[a] != scores[b] ? (scores[a] > scores[b]) - (scores[a] < scores[b]) : a - b;
}

static int score(fs_topo_layout *layout, fs_row row, FS_UNUSED int left) {
    if (layout->grid) {
        fs_score_by_axis(layout, row);
        return MPI_SUCCESS;
    }
#if FS_HAVE_METIS
    return fs_score_by_metis(layout, row, left);
#else
    return fs_error(MPI_ERR_OTHER, "built without METIS");
#endif
}

static int bisect(fs_topo_layout *layout, fs_row row, int left) {
    FS_TRY(score(layout, row, left));
    int *vertices = layout->vertex_at + row.first;
    qsort_r(vertices, (size_t)(row.end - row.first), sizeof *vertices, by_score, layout->scores);
    place_vertices(layout, row, vertices);
    return MPI_SUCCESS;
}

// About half, in whole shares of the largest prime factor: nine homes part into three and six, so
// that the cuts of a grid stay straight.
static int homes_on_left(int homes) {
    int prime = homes;
    for (int factor = 2; factor * factor <= prime; factor++)
        while (prime % factor == 0 && prime > factor) prime /= factor;
    return homes / prime * (prime / 2);
}

static int partition(fs_topo_layout *layout, fs_row row, int tier, int homes) {
    if (homes == 1) return MPI_SUCCESS;
    int on_left = homes_on_left(homes);
    fs_row right = row;
    for (int i = 0; i < on_left; i++) right.first = first_home(layout, right, tier).end;
    FS_TRY(bisect(layout, row, right.first - row.first));
    FS_TRY(partition(layout, (fs_row){row.first, right.first}, tier, on_left));
    return partition(layout, right, tier, homes - on_left);
}

static void improve(fs_topo_layout *layout, fs_row row, int tier) {
    int64_t before = cut_of(layout, row, tier), after = before;
    if (before == 0) return;
    size_t bytes = (size_t)(row.end - row.first) * sizeof(int);
    int *given = memcpy(fs_allocate(bytes), layout->vertex_at + row.first, bytes);
    if (partition(layout, row, tier, count_homes(layout, row, tier)) == MPI_SUCCESS)
        after = FS_MIN(before, cut_of(layout, row, tier));
    else
        fs_verbose("topo", "the graph keeps its order: %s", fs_error_cause());
    if (after == before) place_vertices(layout, row, given);
    free(given);
    fs_verbose("topo", "the weight of the edges between %s goes from %jd to %jd",
               tier == FS_TIER_NODE ? "nodes" : "one node's NUMA nodes", (intmax_t)before,
               (intmax_t)after);
}

static void descend(fs_topo_layout *layout, fs_row row, int tier) {
    improve(layout, row, tier);
    while (tier + 1 < FS_TIERS && row.first < row.end) {
        fs_row home = first_home(layout, row, tier);
        descend(layout, home, tier + 1);
        row.first = home.end;
    }
}

void fs_topo_layout_solve(const fs_pattern *pattern, fs_topo_slot *slots, int *ranks) {
    size_t count = (size_t)pattern->vertices;
    fs_row all = {0, pattern->vertices};
    fs_topo_layout layout = {pattern->grid, .slots = slots,
                             .vertex_at = fs_allocate_zeroed(count, sizeof(int)),
                             .slot_of = fs_allocate_zeroed(count, sizeof(int)),
                             .scores = fs_allocate_zeroed(count, sizeof(int64_t))};
    index_edges(&layout, pattern);
    qsort(slots, count, sizeof *slots, by_home);
    for (size_t slot = 0; slot < count; slot++) layout.vertex_at[slot] = slots[slot].rank;
    place_vertices(&layout, all, layout.vertex_at);
    descend(&layout, all, FS_TIER_NODE);
    for (size_t slot = 0; slot < count; slot++) ranks[layout.vertex_at[slot]] = slots[slot].rank;
    free(layout.edges);
    free(layout.starts);
    free(layout.vertex_at);
    free(layout.slot_of);
    free(layout.scores);
}

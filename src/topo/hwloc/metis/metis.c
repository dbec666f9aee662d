// METIS cuts a general graph.
#include "topo/hwloc/layout.h"

#include "core/library.h"

#include <metis.h>
#include <signal.h>
#include <stdlib.h>

enum { ATTEMPTS = 8, LEAST_IMBALANCE = 1 };

#define FUNCTIONS(X) X(METIS_SetDefaultOptions) X(METIS_PartGraphRecursive)

static struct { FUNCTIONS(FS_LIBRARY_POINTER) } metis;

// A row's vertices, numbered by slot, and the edges among them.
typedef struct {
    idx_t vertices;
    idx_t *starts, *neighbours, *weights;
    idx_t *sides; // the result
} subgraph;

// METIS takes no parallel edges, and sums weights in an idx_t.
static subgraph extract(const fs_topo_layout *layout, fs_row row) {
    size_t vertices = (size_t)(row.end - row.first), most = 0;
    int64_t total = 0;
    for (int slot = row.first; slot < row.end; slot++) {
        const size_t *start = &layout->starts[layout->vertex_at[slot]];
        for (size_t i = start[0]; i < start[1]; i++, most++) total += layout->edges[i].weight;
    }
    int64_t unit = total / (INT32_MAX / 4) + 1;
    idx_t *room = fs_allocate_zeroed(2 * (vertices + most) + 1, sizeof *room), count = 0;
    subgraph graph = {(idx_t)vertices, .starts = room, .sides = room + vertices + 1,
                      .neighbours = room + 2 * vertices + 1,
                      .weights = room + 2 * vertices + 1 + most};
    for (idx_t own = 0; own < graph.vertices; graph.starts[++own] = count) {
        const size_t *start = &layout->starts[layout->vertex_at[row.first + own]];
        for (size_t i = start[0]; i < start[1]; i++) {
            const fs_edge *edge = &layout->edges[i];
            if (!fs_row_holds(layout, row, edge->to)) continue;
            if (i == start[0] || edge[-1].to != edge->to)
                graph.neighbours[count++] = layout->slot_of[edge->to] - row.first;
            graph.weights[count - 1] += (idx_t)((edge->weight + unit - 1) / unit);
        }
    }
    return graph;
}

static int cut_in_two(subgraph *graph, int left) {
    idx_t options[METIS_NOPTIONS], constraints = 1, parts = 2, cut;
    metis.METIS_SetDefaultOptions(options);
    options[METIS_OPTION_NCUTS] = ATTEMPTS;
    options[METIS_OPTION_UFACTOR] = LEAST_IMBALANCE;
    real_t share = (real_t)left / (real_t)graph->vertices, shares[] = {share, 1 - share};
    int result = metis.METIS_PartGraphRecursive(&graph->vertices, &constraints, graph->starts,
                                                graph->neighbours, NULL, NULL, graph->weights,
                                                &parts, shares, NULL, options, &cut, graph->sides);
    return result == METIS_OK ? MPI_SUCCESS
                              : fs_error(MPI_ERR_OTHER, "METIS fails with %d", result);
}

// METIS seeds rand(), and puts two signal handlers back without their flags. The program's are
// kept.
static int cut_without_trace(subgraph *graph, int left) {
    struct sigaction on_abort, on_termination;
    sigaction(SIGABRT, NULL, &on_abort);
    sigaction(SIGTERM, NULL, &on_termination);
    static int32_t generator[32];
    char *programs_generator = initstate(1, (char *)generator, sizeof generator);
    int status = cut_in_two(graph, left);
    setstate(programs_generator);
    sigaction(SIGABRT, &on_abort, NULL);
    sigaction(SIGTERM, &on_termination, NULL);
    return status;
}

// The sides may miss their sizes a little. Those vertices that are least tied to their own side
// score nearest to the other, so they are the ones that cross over.
static int64_t score_of(const subgraph *graph, idx_t vertex) {
    int64_t ties = INT32_MAX;
    for (idx_t i = graph->starts[vertex]; i < graph->starts[vertex + 1]; i++)
        ties += graph->sides[graph->neighbours[i]] == graph->sides[vertex] ? graph->weights[i]
                                                                           : -graph->weights[i];
    return graph->sides[vertex] ? ties : -ties;
}

int fs_score_by_metis(fs_topo_layout *layout, fs_row row, int left) {
    static const char *const names[] = {FUNCTIONS(FS_LIBRARY_NAME)};
    if (!metis.METIS_PartGraphRecursive)
        FS_TRY(fs_library_load("libmetis.so.5", names, FS_LENGTH(names), &metis));
    subgraph graph = extract(layout, row);
    int status = cut_without_trace(&graph, left);
    for (idx_t vertex = 0; vertex < graph.vertices; vertex++)
        layout->scores[layout->vertex_at[row.first + vertex]] = score_of(&graph, vertex);
    free(graph.starts);
    return status;
}

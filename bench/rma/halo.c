// A halo exchange: in a periodic two-dimensional grid, each rank puts a packed face into each of
// its four neighbours. A round ends when a rank knows that its own halos have arrived.
#include "../common/epoch.h"
#include "../common/job.h"
#include "../common/measure.h"
#include "tests.h"

#include <stdlib.h>

enum { DIMENSIONS = 2, FACES = 2 * DIMENSIONS };

typedef struct {
    window window; // halo i is written by the rank whose neighbour i we are
    epochs epochs;
    int neighbours[FACES];
    size_t words; // of a face
    word *faces;
} exchange;

static void find_neighbours(int neighbours[FACES]) {
    int sizes[DIMENSIONS] = {0}, is_periodic[DIMENSIONS] = {true, true};
    MPI_Comm grid;
    MPI_Dims_create(ranks, DIMENSIONS, sizes);
    MPI_Cart_create(MPI_COMM_WORLD, DIMENSIONS, sizes, is_periodic, false, &grid);
    for (int d = 0; d < DIMENSIONS; d++)
        MPI_Cart_shift(grid, d, 1, &neighbours[d], &neighbours[DIMENSIONS + d]);
    MPI_Comm_free(&grid);
}

// In a small grid one rank is a neighbour on several sides.
static peers distinct(const int neighbours[FACES], int list[FACES]) {
    peers result = {.list = list};
    for (int face = 0; face < FACES; face++) {
        int i = 0;
        while (i < result.count && list[i] != neighbours[face]) i++;
        if (i == result.count) list[result.count++] = neighbours[face];
    }
    return result;
}

static void run_rounds(void *state, int thread, int count) {
    (void)thread;
    exchange *x = state;
    bool is_passive = x->epochs.mode != PSCW && x->epochs.mode != FENCE;
    while (count--) {
        round_open(&x->epochs);
        for (size_t face = 0; face < FACES; face++) {
            int target = x->neighbours[face], words = (int)x->words;
            MPI_Aint at = window_displacement(&x->window, target, face * x->words);
            MPI_Put(&x->faces[face * x->words], words, WORD_TYPE, target, at, words, WORD_TYPE,
                    x->window.win);
        }
        round_close(&x->epochs);
        if (is_passive) MPI_Barrier(MPI_COMM_WORLD);
    }
}

bench_result run_halo(const bench_trial *trial) {
    exchange x = {.words = trial->bytes / sizeof(word)};
    size_t words = FACES * x.words;
    find_neighbours(x.neighbours);
    x.window = window_create(trial->flavor, words);
    x.faces = allocate(words, sizeof(word));
    for (size_t i = 0; i < words; i++) x.faces[i] = sent_word(x.neighbours[i / x.words], i);

    int list[FACES];
    peers neighbours = distinct(x.neighbours, list);
    x.epochs = epochs_start(&x.window, trial->sync, neighbours, neighbours);
    bench_timing timing = measure(&(workload){run_rounds, &x, .operations = FACES});
    epochs_finish(&x.epochs);
    window_settle(&x.window);

    for (size_t i = 0; i < words; i++)
        verify_word("the halos", i, x.window.words[i], sent_word(rank, i));
    free(x.faces);
    return window_finish(&x.window, timing);
}

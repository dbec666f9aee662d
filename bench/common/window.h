// A window of words over all ranks, in any flavor. Everything here is collective.
#ifndef BENCH_WINDOW_H
#define BENCH_WINDOW_H

#include "choices.h"
#include "data.h"
#include "measure.h"

typedef struct {
    MPI_Win win;
    window_flavor flavor;
    word *words;
    size_t count;
    MPI_Aint *addresses; // of each rank's words, in a dynamic window
} window;

typedef struct {
    bench_timing timing;
    char component[32];
} bench_result;

// The words are initial_word(rank, index), and no rank returns before all are.
window window_create(window_flavor flavor, size_t count);
void window_free(window *w);
// Frees the window too. The result is the timing, and the name of the component that served it.
bench_result window_finish(window *w, bench_timing timing);

// Frees the MPI window and makes it again, on the same memory if that is the program's own.
void window_renew(window *w);
// Sets the words as window_create does.
void window_reset(window *w);

// Outside an epoch: makes what other ranks did visible in w->words.
void window_settle(const window *w);

// Not collective.
static inline MPI_Aint window_displacement(const window *w, int target, size_t index) {
    return (w->addresses ? w->addresses[target] : 0) + (MPI_Aint)(index * sizeof(word));
}

#endif

// Warms a workload up, times it, and summarises the samples.
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include "trial.h"

// One rank's part in a test.
typedef struct {
    // Runs `count` rounds. Every rank and thread is given the same counts. NULL on a rank that
    // only waits, which it does inside MPI unless it `computes`.
    void (*run_rounds)(void *state, int thread, int count);
    void *state;
    int operations; // that one thread issues in a round; a rank with none is not timed
    int threads;    // 0 is taken as 1
    bool computes;
} workload;

// Collective, and every rank gets the result.
bench_timing measure(const workload *work);

#endif

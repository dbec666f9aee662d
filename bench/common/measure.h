// Warms a workload up, times it, and summarises the samples.
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include "paths.h"

#include <stdbool.h>

enum { MOST_THREADS = 256 };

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

typedef struct {
    double median, p99; // seconds for each operation
    double rate;        // operations a second, of all ranks together
    int samples, batch; // how many samples each thread took, and of how many rounds
    long rounds;        // how many each thread ran, with the warm-up
    bench_paths paths;  // of some further rounds, after measure_count_paths
} bench_timing;

// Each measurement is to last about `seconds`, in at most so many samples.
void measure_set_budget(double seconds, int most_samples);

// Each measurement is to end with some rounds that are counted, and not timed.
void measure_count_paths(void);

// Collective, and every rank gets the result.
bench_timing measure(const workload *work);
// Collective. Runs one round, with the other ranks waiting or computing as in a measurement.
void run_one_round(const workload *work);

#endif

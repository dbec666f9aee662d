// A trial is one row of the report: a test, and a value on each of the other axes.
#ifndef BENCH_TRIAL_H
#define BENCH_TRIAL_H

#include "../common/window.h"

#include <stdbool.h>
#include <stddef.h>

// Bit i stands for an axis's value i.
typedef unsigned set;
#define ONLY(value) (1U << (value))
#define ALL(count) (ONLY(count) - 1)

typedef struct bench_trial bench_trial;

typedef struct {
    choice label;
    // Collective. Measures, and gives the data to verify_word.
    bench_result (*run)(const bench_trial *);
    set operations, sync_modes; // those that it can use; none if the axis means nothing to it
    set usual_operations;       // those that it runs unless told otherwise
    bool has_no_sizes;          // it moves one word at a time
    bool has_threads;
    const char *obstacle; // why this MPI cannot run it, or NULL
} test;

extern const test tests[];
extern const int test_count;

struct bench_trial {
    const test *test;
    rma_operation operation;
    window_flavor flavor;
    sync_mode sync;
    size_t bytes;
};

#endif

// A trial is one row of the report: a test, and a value on each of the other axes.
#ifndef BENCH_TRIAL_H
#define BENCH_TRIAL_H

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    NO_OPERATION = -1,
    PUT,
    GET,
    ACCUMULATE,
    GET_ACCUMULATE,
    FETCH_AND_OP,
    COMPARE_AND_SWAP,
    OPERATIONS
} rma_operation;
typedef enum { ALLOCATE, SHARED, CREATE, ALLOC_MEM, DYNAMIC, FLAVORS } window_flavor;
typedef enum { NO_SYNC = -1, FLUSH, LOCK, LOCK_ALL, PSCW, FENCE, SYNC_MODES } sync_mode;

// Bit i stands for an axis's value i.
typedef unsigned set;
#define ONLY(value) (1U << (value))
#define ALL(count) (ONLY(count) - 1)

typedef struct {
    const char *name, *summary;
} choice;

extern const choice operations[OPERATIONS], flavors[FLAVORS], sync_modes[SYNC_MODES];

typedef struct bench_trial bench_trial;

typedef struct {
    double median, p99; // seconds for each operation
    double rate;        // operations a second, of all ranks together
    int samples, batch; // how many samples each thread took, and of how many rounds
    long rounds;        // how many each thread ran, with the warm-up
} bench_timing;

typedef struct {
    bench_timing timing;
    char component[32];
} bench_result;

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

// The operations, window flavors and sync modes, and their names on a command line.
#ifndef BENCH_CHOICES_H
#define BENCH_CHOICES_H

#include <stdbool.h>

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

typedef struct {
    const char *name, *summary;
} choice;

extern const choice operations[OPERATIONS], flavors[FLAVORS], sync_modes[SYNC_MODES];

static inline bool fetches(rma_operation operation) {
    return operation != PUT && operation != ACCUMULATE;
}

#endif

// A pattern says what an epoch does. Its text is KEY=VALUE pairs with commas between them.
#ifndef BENCH_PATTERN_H
#define BENCH_PATTERN_H

#include "element.h"
#include "layout.h"

// How calls complete at the origin before their epoch's synchronisation.
typedef enum { WITH_THE_EPOCH, BY_LOCAL_FLUSH, BY_REQUEST } local_completion;

typedef struct {
    choice label;
    sync_mode mode;
    local_completion completion;
    bool has_shared_lock;
} synchronisation;

typedef enum { ADJACENT, SPACED, SHUFFLED, PLACEMENTS } placement;

// A slot is the memory that one call reads or writes. Positions and sizes are in elements.
typedef struct {
    layout layout;
    int *slot_starts; // for each call
    size_t bytes;     // of the whole buffer, with a margin at each end
} buffer_plan;

typedef struct {
    window_flavor flavor;
    rma_operation operation;
    reduction reduction; // REPLACE for the operations that take none
    const element *element;
    int elements; // of each call
    int calls;    // of each epoch
    buffer_plan origin, target;
    placement places; // of the target's slots
    int offset;       // of the target's first slot from a cache line
    const synchronisation *sync;
    bool has_type_per_call, all_are_origins, target_computes;
} pattern;

// Returns false after a complaint. Either way, pattern_free must follow.
bool pattern_parse(const char *text, pattern *p);
void pattern_free(pattern *p);

void pattern_print_help(void);

#endif

// The MPI calls of one origin in an epoch.
#ifndef BENCH_CALLS_H
#define BENCH_CALLS_H

#include "../common/window.h"
#include "model.h"

typedef struct {
    const pattern *pattern;
    origin_buffers buffers;
    MPI_Win win;
    int target;
    MPI_Aint window_start;
    MPI_Op op;
    MPI_Datatype element;
    typed_count origin_type, target_type;
    MPI_Request *requests; // one for each call
    long epochs_done;      // since the buffers were filled
} call_list;

call_list calls_create(const pattern *p, const window *w, int target);
void calls_free(call_list *c);

// Makes the calls, and completes them at the origin if the pattern says so.
void calls_issue(call_list *c);

#endif

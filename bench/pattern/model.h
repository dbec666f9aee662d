// What memory holds before an epoch, and what it must hold afterwards. Nothing here calls MPI.
#ifndef BENCH_MODEL_H
#define BENCH_MODEL_H

#include "pattern.h"

// The buffers of an origin, all in the origin's layout. Those that the operation lacks are NULL.
typedef struct {
    char *sent, *fetched, *compared;
} origin_buffers;

origin_buffers origin_buffers_create(const pattern *p);
void origin_buffers_free(origin_buffers *b);

// The contents before an epoch, which differ from rank to rank.
void model_fill_window(const pattern *p, int owner, void *window);
void model_fill_origin(const pattern *p, int origin, const void *target_window, origin_buffers *b);

// Does to these buffers what one epoch should do.
void model_run_epoch(const pattern *p, origin_buffers *b, void *target_window);

#endif

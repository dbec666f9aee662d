// The synchronisation around each round of operations, in any mode.
#ifndef BENCH_EPOCH_H
#define BENCH_EPOCH_H

#include "window.h"

// Distinct ranks: `count` of them from `first`, or those in `list`.
typedef struct {
    int count, first;
    const int *list;
} peers;

typedef struct {
    MPI_Win win;
    sync_mode mode;
    int lock_type; // for LOCK; exclusive unless the caller changes it
    int target_count, origin_count;
    int target; // if there is just one
    MPI_Group targets, origins;
} epochs;

// Both are collective. With LOCK, a rank has at most one target.
epochs epochs_start(const window *w, sync_mode mode, peers targets, peers origins);
void epochs_finish(epochs *e);

// Whether this rank has to run the rounds.
bool epochs_involve_us(const epochs *e);

// These two are inline because they are timed with the operations.
static inline void round_open(const epochs *e) {
    switch (e->mode) {
    case LOCK: MPI_Win_lock(e->lock_type, e->target, 0, e->win); break;
    case LOCK_ALL: MPI_Win_lock_all(0, e->win); break;
    case PSCW:
        if (e->origin_count) MPI_Win_post(e->origins, 0, e->win);
        if (e->target_count) MPI_Win_start(e->targets, 0, e->win);
        break;
    default: break;
    }
}

// Completes the round's operations. Only with PSCW may an origin leave before its data has arrived.
static inline void round_close(const epochs *e) {
    switch (e->mode) {
    case LOCK: MPI_Win_unlock(e->target, e->win); break;
    case LOCK_ALL: MPI_Win_unlock_all(e->win); break;
    case FENCE: MPI_Win_fence(0, e->win); break;
    case PSCW:
        if (e->target_count) MPI_Win_complete(e->win);
        if (e->origin_count) MPI_Win_wait(e->win);
        break;
    default:
        if (e->target_count == 1)
            MPI_Win_flush(e->target, e->win);
        else
            MPI_Win_flush_all(e->win);
    }
}

#endif

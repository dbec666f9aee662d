// Which of the ranks that wait can never go on.
#ifndef FS_CHECK_DEADLOCK_GRAPH_H
#define FS_CHECK_DEADLOCK_GRAPH_H

#include "core/base.h"

// A lock that is held or wanted. MPI_Win_lock_all is a shared one on every target.
enum { FS_EVERY_TARGET = -1 };
typedef struct {
    uint64_t window;
    int target; // in the job
    bool is_exclusive;
} fs_lock_claim;

// Something that a rank needs: an act of any one of some ranks, or else that a lock is freed.
typedef struct {
    int alternative; // the wait ends when all the needs of any one alternative are met
    size_t first_rank, rank_count; // in the wait's `ranks`
    fs_lock_claim lock;            // if it has no ranks; and if this is zero too, it needs nobody
    bool wants_only_gate;          // an exclusive lock that only MPI_Win_lock_all holds up so far
} fs_need;

typedef struct {
    fs_need *needs; // in order of alternative
    int *ranks;
    fs_lock_claim *held;
    size_t need_count, rank_count, held_count;
} fs_wait_state;

void fs_wait_state_clear(fs_wait_state *wait);

// For each rank, sets `blockers` to one that it is stuck behind for ever, or to -1. A NULL in
// `waits` is a rank that is running. Returns how many are stuck.
int fs_find_stuck(const fs_wait_state *const *waits, int size, int *blockers);

#endif

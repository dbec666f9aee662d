// Every rank that waits is taken to be stuck, and is then let go if ranks that are not could end
// its wait.
#include "check/deadlock/graph.h"

#include <stdlib.h>

typedef struct {
    const fs_wait_state *const *waits;
    int size;
    int *blockers;
} graph;

static bool is_stuck(const graph *all, int rank) { return all->blockers[rank] >= 0; }

static bool excludes(fs_lock_claim held, const fs_need *need) {
    fs_lock_claim wanted = need->lock;
    if (need->wants_only_gate && held.target != FS_EVERY_TARGET) return false;
    return held.window == wanted.window && (held.is_exclusive || wanted.is_exclusive) &&
           (held.target == wanted.target || held.target == FS_EVERY_TARGET ||
            wanted.target == FS_EVERY_TARGET);
}

static int stuck_holder(const graph *all, int waiter, const fs_need *need) {
    for (int rank = 0; rank < all->size; rank++) {
        if (rank == waiter || !is_stuck(all, rank)) continue;
        for (size_t i = 0; i < all->waits[rank]->held_count; i++)
            if (excludes(all->waits[rank]->held[i], need)) return rank;
    }
    return -1;
}

// Names another rank than the waiter where it can, since that says more.
static int blocker_of_need(const graph *all, int waiter, const fs_need *need) {
    if (need->rank_count == 0) return need->lock.window ? stuck_holder(all, waiter, need) : -1;
    const int *ranks = all->waits[waiter]->ranks + need->first_rank;
    int blocker = waiter;
    for (size_t i = 0; i < need->rank_count; i++) {
        if (!is_stuck(all, ranks[i])) return -1;
        if (blocker == waiter) blocker = ranks[i];
    }
    return blocker;
}

static int blocker_of(const graph *all, int waiter) {
    const fs_need *need = all->waits[waiter]->needs, *end = need + all->waits[waiter]->need_count;
    int blocker = -1;
    while (need < end) {
        blocker = -1;
        for (int alternative = need->alternative; need < end && need->alternative == alternative;
             need++)
            if (blocker < 0) blocker = blocker_of_need(all, waiter, need);
        if (blocker < 0) break;
    }
    return blocker;
}

void fs_wait_state_clear(fs_wait_state *wait) {
    free(wait->needs);
    free(wait->ranks);
    free(wait->held);
    *wait = (fs_wait_state){0};
}

int fs_find_stuck(const fs_wait_state *const *waits, int size, int *blockers) {
    graph all = {waits, size, blockers};
    int stuck = 0, before;
    for (int rank = 0; rank < size; rank++) {
        blockers[rank] = waits[rank] ? rank : -1;
        stuck += is_stuck(&all, rank);
    }
    do {
        before = stuck;
        for (int rank = 0; rank < size; rank++)
            if (is_stuck(&all, rank) && (blockers[rank] = blocker_of(&all, rank)) < 0) stuck--;
    } while (stuck < before);
    return stuck;
}

// Two runners whose locks overlap without end, and a waiter that needs both of them out of the way.
//
// A runner keeps its lock until the other has its own, so they leave no gap by chance. If the other
// is held back for long, it lets go anyway. They stop only when the waiter has had its turn, so a
// waiter that starves makes the test hang.
#ifndef FS_TESTS_RELAY_H
#define FS_TESTS_RELAY_H

#include "claims.h"

// Flags. A runner's baton counts the laps that the other runner has begun.
enum { FIRST_BATON, SECOND_BATON, LAPS_BEGUN, WAITER_IS_DONE };
enum { RELAY_IS_OVER = 1 << 30 };

typedef struct {
    int rank;
    claim lock;
} runner;

static inline void hold_until_relieved(int baton, int64_t laps) {
    const double patience_seconds = 0.01, deadline = MPI_Wtime() + patience_seconds;
    while (own_flag(baton) < laps && MPI_Wtime() < deadline) usleep(100);
}

// Runs as pair[self]. The first runner starts, and it is the one that the waiter talks to.
static inline void relay_run(const window *w, const runner pair[2], int self) {
    int other = 1 - self, baton = FIRST_BATON + self, others_baton = FIRST_BATON + other;
    for (int64_t due = self;; due++) {
        sleep_until_flag(baton, due);
        if (own_flag(baton) >= RELAY_IS_OVER || (self == 0 && own_flag(WAITER_IS_DONE))) break;
        claim_take(w, pair[self].lock);
        flag_add(pair[other].rank, others_baton, 1);
        if (self == 0) flag_add(rank, LAPS_BEGUN, 1);
        hold_until_relieved(baton, due + 1);
        claim_release(w, pair[self].lock);
    }
    flag_add(pair[other].rank, others_baton, RELAY_IS_OVER);
}

// Takes the lock twice, and each time only once the relay is in full swing.
static inline void relay_interrupt(const window *w, const runner pair[2], claim lock) {
    for (int turn = 0; turn < 2; turn++) {
        int64_t laps = flag_read(pair[0].rank, LAPS_BEGUN);
        while (flag_read(pair[0].rank, LAPS_BEGUN) < laps + 2) usleep(100);
        claim_briefly(w, lock);
    }
    flag_add(pair[0].rank, WAITER_IS_DONE, 1);
}

#endif

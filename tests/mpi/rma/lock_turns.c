// Everyone gets its turns at a lock that the others take again as soon as they have released it.
// Nobody stops before all have had theirs, so a rank that starves makes the test hang.
// ranks: 8
// routes: all
#include "cases.h"
#include "claims.h"

enum { TURNS = 5, HOLD_MICROSECONDS = 200, SERVED = 8 }; // SERVED is an offset in the window

// The count of ranks that have had their turns is read under the lock, so that nothing delays a
// rank between releasing the lock and asking again. A reader leaves once it has had its turns.
static void take_turns(flavor kind, claim lock) {
    window w = window_open(kind, 16);
    bool is_done = false;
    for (int turn = 1; !is_done; turn++) {
        claim_take(&w, lock);
        int64_t served = fetch_and_flush(&w, lock.first, SERVED, MPI_SUM, turn == TURNS);
        is_done = lock.kind == EXCLUSIVE ? served == ranks : turn == TURNS;
        usleep(HOLD_MICROSECONDS);
        claim_release(&w, lock);
    }
    window_close(&w);
}

static void writers_among_writers(flavor kind) { take_turns(kind, exclusive_on(0)); }

// One reader is the target itself, and the other is as far from it as can be.
static void readers_among_writers(flavor kind) {
    take_turns(kind, rank == 0 || rank == ranks - 1 ? shared_on(0) : exclusive_on(0));
}

static void lock_all_among_writers(flavor kind) {
    take_turns(kind, rank == ranks - 1 ? lock_all_using(0) : exclusive_on(0));
}

int main(int argc, char **argv) {
    cases_start(argc, argv, MPI_THREAD_SINGLE);
    RUN_CASE(writers_among_writers, ALLOCATED);
    RUN_CASE(readers_among_writers, ON_MALLOC);
    RUN_CASE(lock_all_among_writers, ALLOCATED);
    return cases_finish();
}

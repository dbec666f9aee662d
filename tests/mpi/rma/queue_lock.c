// Ranks that spin on one-sided calls let each other run, even with more ranks than cores.
// ranks: 8
// routes: all
#include "windows.h"

enum { NEXT_TICKET = 0, SERVING = 8, COUNTER = 16, BYTES = 24, ROUNDS = 25 };

// A ticket lock, whose waiters each watch a different rank.
static void take_turns(const window *w) {
    MPI_Win_lock_all(0, w->win);
    for (int round = 0; round < ROUNDS; round++) {
        int64_t ticket = fetch_and_flush(w, 0, NEXT_TICKET, MPI_SUM, 1), count;
        int home = (int)(ticket % ranks), next_home = (home + 1) % ranks;
        while (fetch_and_flush(w, home, SERVING, MPI_NO_OP, 0) != ticket) {
        }
        MPI_Get(&count, 1, MPI_INT64_T, 0, at(w, 0, COUNTER), 1, MPI_INT64_T, w->win);
        MPI_Win_flush(0, w->win);
        CHECK_EQUAL(count++, ticket);
        MPI_Put(&count, 1, MPI_INT64_T, 0, at(w, 0, COUNTER), 1, MPI_INT64_T, w->win);
        MPI_Win_flush(0, w->win);
        fetch_and_flush(w, next_home, SERVING, MPI_REPLACE, ticket + 1);
    }
    MPI_Win_unlock_all(w->win);
}

int main(void) {
    test_start();
    for (flavor kind = ALLOCATED; kind <= ON_MALLOC; kind++) {
        window w = window_open(kind, BYTES);
        take_turns(&w);
        window_close(&w);
    }
    return test_finish();
}

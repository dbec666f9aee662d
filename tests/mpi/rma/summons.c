// A target that stays outside MPI serves everyone, however its neighbours use its agent.
// ranks: 20
// routes: no-cma
#include "windows.h"

enum { FLAG = 0, COUNTER = 8 };

// With a dynamic window, rank 2's first access needs an answer to a message.
static void one_polls_while_another_asks(void) {
    window w = window_open(DYNAMIC, 16);
    MPI_Win_lock_all(0, w.win);
    if (rank == 1) fetch_and_flush(&w, 0, COUNTER, MPI_NO_OP, 0);
    for (int i = 0; i < 100; i++) MPI_Barrier(MPI_COMM_WORLD); // the agent now stands by
    if (rank == 0) sleep_until_set(w.base + FLAG);
    while (rank == 1 && fetch_and_flush(&w, 0, FLAG, MPI_NO_OP, 0) == 0) {
    }
    if (rank == 2) usleep(20000);
    if (rank == 2) CHECK_EQUAL(fetch_and_flush(&w, 0, FLAG, MPI_REPLACE, 1), 0);
    MPI_Win_unlock_all(w.win);
    window_close(&w);
}

// More origins than the target's mailbox has room for leave an offer in it, and then stay away.
static void others_fill_the_mailbox(void) {
    window w = window_open(ON_MALLOC, 16);
    MPI_Request request = MPI_REQUEST_NULL;
    int64_t one = 1, old;
    MPI_Win_lock_all(0, w.win);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank > 0) usleep(rank == 1 ? 100000 : 20000);
    if (rank > 1)
        MPI_Rget_accumulate(&one, 1, MPI_INT64_T, &old, 1, MPI_INT64_T, 0, COUNTER, 1, MPI_INT64_T,
                            MPI_SUM, w.win, &request);
    for (int target = 0; rank == 1 && target < ranks; target++)
        fetch_and_flush(&w, target, FLAG, MPI_REPLACE, 1);
    sleep_until_set(w.base + FLAG);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    settle(w.win);
    if (rank == 0) CHECK_EQUAL(*(int64_t *)(w.base + COUNTER), ranks - 2);
    MPI_Win_unlock_all(w.win);
    window_close(&w);
}

int main(void) {
    test_start();
    one_polls_while_another_asks();
    others_fill_the_mailbox();
    return test_finish();
}

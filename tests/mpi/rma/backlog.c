// MPI_Win_post and MPI_Win_complete do not wait for a peer, whatever else is queued for it. The
// peer stays outside MPI until the call has returned.
// routes: all
#include "cases.h"
#include "flags.h"

enum { SENDS = 30000 }; // more than the queues between two ranks hold
enum { IS_ASLEEP, HAS_RETURNED };

static MPI_Request sends[SENDS];
static MPI_Group peer;

static void fill_the_queues(void) {
    static const int64_t word = 1;
    while (!flag_read(1, IS_ASLEEP)) usleep(100);
    for (int i = 0; i < SENDS; i++)
        MPI_Isend(&word, 1, MPI_INT64_T, 1, 0, MPI_COMM_WORLD, &sends[i]);
}

static void sleep_until_it_has_returned(void) {
    own_flag_set(IS_ASLEEP);
    sleep_until_flag(HAS_RETURNED, 1);
}

static void empty_the_queues(void) {
    int64_t word;
    if (rank == 0) MPI_Waitall(SENDS, sends, MPI_STATUSES_IGNORE);
    for (int i = 0; rank == 1 && i < SENDS; i++)
        MPI_Recv(&word, 1, MPI_INT64_T, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    flags_clear();
}

static void put_seven(const window *w) {
    static const int64_t seven = 7;
    MPI_Put(&seven, 1, MPI_INT64_T, right, at(w, right, 0), 1, MPI_INT64_T, w->win);
}

static void await_seven(const window *w) {
    MPI_Win_wait(w->win);
    CHECK_EQUAL(*(int64_t *)w->base, 7);
}

static void post_returns(flavor kind) {
    window w = window_open(kind, 8);
    if (rank == 0) {
        fill_the_queues();
        MPI_Win_post(peer, 0, w.win);
        flag_add(1, HAS_RETURNED, 1);
        await_seven(&w);
    } else {
        sleep_until_it_has_returned();
        MPI_Win_start(peer, 0, w.win);
        put_seven(&w);
        MPI_Win_complete(w.win);
    }
    empty_the_queues();
    window_close(&w);
}

static void complete_returns(flavor kind) {
    window w = window_open(kind, 8);
    if (rank == 0) {
        MPI_Win_start(peer, 0, w.win);
        put_seven(&w);
        fill_the_queues();
        MPI_Win_complete(w.win);
        flag_add(1, HAS_RETURNED, 1);
    } else {
        MPI_Win_post(peer, 0, w.win);
        sleep_until_it_has_returned();
        await_seven(&w);
    }
    empty_the_queues();
    window_close(&w);
}

int main(int argc, char **argv) {
    cases_start(argc, argv, MPI_THREAD_SINGLE);
    flags_open();
    peer = group_of(1, &right);
    // On one node these start no agent, so nothing at all empties the sleeper's queues.
    RUN_CASE(post_returns, ALLOCATED);
    RUN_CASE(complete_returns, ALLOCATED);
    MPI_Group_free(&peer);
    flags_close();
    return cases_finish();
}

// A connection that has had a long dialogue is polled in a way of its own. Its peer is still heard
// once this rank computes or sleeps, and so is any other peer meanwhile.
// ranks: 2 3
// routes: tcp
#include "windows.h"

enum { FLAG = 0, EXCHANGES = 200 };

// Between ranks 0 and 1, until rank 0 has had enough and the request, if any, is finished.
static void converse(MPI_Request *request) {
    for (int turn = 0, is_over = false; rank < 2 && !is_over; turn++) {
        if (rank == 0 && turn >= EXCHANGES) MPI_Test(request, &is_over, MPI_STATUS_IGNORE);
        if (rank == 0) MPI_Send(&is_over, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
        MPI_Recv(&is_over, 1, MPI_INT, !rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (rank == 1) MPI_Send(&is_over, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
    }
}

static void the_agent_hears_the_peer(const window *w) {
    converse(&(MPI_Request){MPI_REQUEST_NULL});
    if (rank == 0) sleep_until_set(w->base + FLAG);
    if (rank == 1) usleep(20000);
    if (rank == 1) CHECK_EQUAL(fetch_and_flush(w, 0, FLAG, MPI_REPLACE, 1), 0);
}

static void another_peer_is_heard(void) {
    MPI_Request request = MPI_REQUEST_NULL;
    int word = rank;
    if (rank == 0) MPI_Irecv(&word, 1, MPI_INT, 2, 1, MPI_COMM_WORLD, &request);
    converse(&request);
    if (rank == 2) usleep(50000);
    if (rank == 2) MPI_Send(&word, 1, MPI_INT, 0, 1, MPI_COMM_WORLD);
    if (rank == 0) CHECK_EQUAL(word, 2);
}

int main(void) {
    test_start();
    window w = window_open(ON_MALLOC, sizeof(int64_t));
    MPI_Win_lock_all(0, w.win);
    the_agent_hears_the_peer(&w);
    MPI_Barrier(MPI_COMM_WORLD);
    if (ranks > 2) another_peer_is_heard();
    MPI_Win_unlock_all(w.win);
    window_close(&w);
    return test_finish();
}

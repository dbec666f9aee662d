// Transfers large enough that a waiting target copies a part, or that the network reads the buffer
// after the call. Rank 0 works while the others wait, or sleep and so leave its data on the way.
// ranks: 2 3
// routes: default no-cma mapped tcp ofi-tcp ofi-efa
#include "windows.h"

#include <unistd.h>

enum { BYTES = 3 * 1024 * 1024 + 77, ROUNDS = 4 };

static void fill(char *memory, int seed) {
    for (int i = 0; i < BYTES; i++) memory[i] = (char)(seed + i + i / 4099);
}

static void check_filled(const char *memory, int seed) {
    for (int i = 0; i < BYTES; i++)
        if (memory[i] != (char)(seed + i + i / 4099)) CHECK_EQUAL(i, -1);
}

static void put_and_get_back(const window *w, char *local, int round) {
    if (rank == 0) {
        fill(local, round);
        for (int target = 1; target < ranks; target++)
            MPI_Put(local, BYTES, MPI_BYTE, target, at(w, target, 1), BYTES, MPI_BYTE, w->win);
        MPI_Win_flush_local_all(w->win);
        memset(local, 0, BYTES);
        MPI_Win_flush_all(w->win);
        MPI_Get(local, BYTES, MPI_BYTE, right, at(w, right, 1), BYTES, MPI_BYTE, w->win);
        MPI_Win_flush_local(right, w->win);
        check_filled(local, round);
    }
    settle(w->win);
    if (rank != 0) check_filled(w->base + 1, round);
    CHECK(w->base[0] == 0 && w->base[BYTES + 1] == 0);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void a_swap_returns_every_old_byte(const window *w, char *local) {
    char *old = must_allocate(BYTES);
    fill(w->base + 1, 30);
    fill(local, 31);
    settle(w->win);
    MPI_Get_accumulate(local, BYTES, MPI_BYTE, old, BYTES, MPI_BYTE, right, at(w, right, 1), BYTES,
                       MPI_BYTE, MPI_REPLACE, w->win);
    MPI_Win_flush(right, w->win);
    settle(w->win);
    check_filled(old, 30);
    check_filled(w->base + 1, 31);
    free(old);
    MPI_Barrier(MPI_COMM_WORLD);
}

// The progress thread stands aside during such puts, and has to come back by itself.
static void a_rank_that_sleeps_after_large_puts_is_served(char *local) {
    enum { PUTS = 3, PIECE = BYTES / PUTS };
    window w = window_open(ON_MALLOC, BYTES);
    MPI_Win_lock_all(0, w.win);
    for (size_t i = 0; rank == 0 && i < PUTS; i++)
        MPI_Put(local, PIECE, MPI_BYTE, 1, at(&w, 1, i * PIECE), PIECE, MPI_BYTE, w.win);
    if (rank == 0) sleep_until_set(w.base);
    if (rank == 1) {
        usleep(50000);
        CHECK_EQUAL(fetch_and_flush(&w, 0, 0, MPI_SUM, 1), 0);
    }
    MPI_Win_unlock_all(w.win);
    window_close(&w);
}

// Some of the pieces leave during their call, and the others have to queue.
static void the_end_of_an_epoch_completes_every_piece(const window *w, char *local,
                                                      epoch_kind kind) {
    enum { PIECE = BYTES / 7 };
    fill(local, (int)kind + 20);
    epoch_begin(w->win, kind);
    for (int done = 0; done < BYTES; done += PIECE) {
        int bytes = BYTES - done < PIECE ? BYTES - done : PIECE;
        MPI_Put(local + done, bytes, MPI_BYTE, right, at(w, right, 1 + (size_t)done), bytes,
                MPI_BYTE, w->win);
    }
    epoch_end(w->win, kind);
    memset(local, 0, BYTES);
    check_filled(w->base + 1, (int)kind + 20);
}

// The receiver asks for the data and then leaves it in its socket.
static void a_finished_send_has_no_more_use_for_its_buffer(char *local) {
    MPI_Request request;
    fill(local, 9);
    if (rank == 0) {
        MPI_Send(local, BYTES / 8, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
        memset(local, 0, BYTES);
    } else if (rank == 1) {
        memset(local, 0, BYTES / 8);
        MPI_Probe(0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Irecv(local, BYTES / 8, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &request);
        usleep(50000);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        check_filled(local, 9);
    }
}

int main(void) {
    test_start();
    char *local = must_allocate(BYTES);
    a_finished_send_has_no_more_use_for_its_buffer(local);
    a_rank_that_sleeps_after_large_puts_is_served(local);
    const flavor kinds[] = {ALLOCATED, ON_MALLOC, DYNAMIC_ON_ALLOC_MEM};
    for (size_t i = 0; i < LENGTH(kinds); i++) {
        window w = window_open(kinds[i], BYTES + 2);
        MPI_Win_lock_all(0, w.win);
        for (int round = 0; round < ROUNDS; round++) put_and_get_back(&w, local, round);
        a_swap_returns_every_old_byte(&w, local);
        MPI_Win_unlock_all(w.win);
        for (epoch_kind kind = 0; kind < EPOCH_KINDS; kind++)
            the_end_of_an_epoch_completes_every_piece(&w, local, kind);
        window_close(&w);
    }
    free(local);
    return test_finish();
}

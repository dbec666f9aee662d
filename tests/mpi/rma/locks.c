// Window locks exclude what they should, and nothing else.
// ranks: 4
// routes: all roce-ucx
#include "windows.h"

#include <unistd.h>

static void read_pair(const window *w, int target, int64_t pair[2]) {
    MPI_Get(pair, 2, MPI_INT64_T, target, at(w, target, 0), 2, MPI_INT64_T, w->win);
    MPI_Win_flush(target, w->win);
    CHECK_EQUAL(pair[0], pair[1]);
}

// Writers raise two counters one after the other, so anybody let in early sees them differ.
static void writers_exclude_everyone(const window *w, int target) {
    enum { ROUNDS = 30 };
    int64_t pair[2];
    for (int round = 0; round < ROUNDS; round++) {
        int role = (round + rank) % 3;
        role == 2 ? MPI_Win_lock_all(0, w->win)
                  : MPI_Win_lock(role ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE, target, 0, w->win);
        read_pair(w, target, pair);
        for (size_t i = 0; role == 0 && i < 2; i++) {
            pair[i]++;
            MPI_Put(&pair[i], 1, MPI_INT64_T, target, at(w, target, 8 * i), 1, MPI_INT64_T, w->win);
            if (i == 0) MPI_Win_flush(target, w->win);
        }
        role == 2 ? MPI_Win_unlock_all(w->win) : MPI_Win_unlock(target, w->win);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == target) CHECK_EQUAL(*(int64_t *)w->base, ranks * ROUNDS / 3);
}

// Rank 0 reads and waits for rank 1 to read too, while rank 2 waits to write.
static void a_waiting_writer_deadlocks_no_readers(const window *w, bool lock_all) {
    int64_t pair[2];
    for (int turn = 0; turn < 2; turn++) {
        if (turn == 1 && rank == 1) usleep(20000); // let the writer start waiting
        if (rank == turn) {
            lock_all ? MPI_Win_lock_all(0, w->win) : MPI_Win_lock(MPI_LOCK_SHARED, 3, 0, w->win);
            read_pair(w, 3, pair);
        }
        if (turn == 0) MPI_Barrier(MPI_COMM_WORLD);
    }
    if (rank < 2) {
        MPI_Sendrecv(NULL, 0, MPI_INT, 1 - rank, 0, NULL, 0, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
        lock_all ? MPI_Win_unlock_all(w->win) : MPI_Win_unlock(3, w->win);
    } else if (rank == 2) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 3, 0, w->win);
        read_pair(w, 3, pair);
        MPI_Win_unlock(3, w->win);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

static void locking_in_a_fixed_order_cannot_deadlock(const window *w) {
    int64_t pair[2];
    for (int round = 0; round < 10; round++) {
        for (int target = 1; target <= 2; target++)
            MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, w->win);
        for (int target = 2; target >= 1; target--) read_pair(w, target, pair);
        for (int target = 1; target <= 2; target++) MPI_Win_unlock(target, w->win);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

// The owner keeps its lock while it fills its memory with plain stores.
static void operations_wait_for_the_owners_lock(const window *w, size_t bytes) {
    char *data = must_allocate(bytes);
    if (rank == 0) MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, w->win);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) {
        usleep(10000);
        memset(w->base, 1, bytes);
        MPI_Win_unlock(0, w->win);
    } else if (rank == ranks - 1) {
        MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, w->win);
        MPI_Put(data, (int)bytes, MPI_BYTE, 0, at(w, 0, 0), (int)bytes, MPI_BYTE, w->win);
        MPI_Win_unlock(0, w->win);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) CHECK(memcmp(w->base, data, bytes) == 0);
    free(data);
}

// The writer takes a second lock meanwhile, which the wait must not hinder.
static void lock_all_waits_for_a_writer(const window *w) {
    if (rank == 1) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 2, 0, w->win);
        fetch_and_flush(w, 2, 0, MPI_REPLACE, 1);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 1) {
        usleep(20000);
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 3, 0, w->win);
        MPI_Win_unlock(3, w->win);
        fetch_and_flush(w, 2, 0, MPI_REPLACE, 0);
        MPI_Win_unlock(2, w->win);
    } else if (rank == 0) {
        MPI_Win_lock_all(0, w->win);
        CHECK_EQUAL(fetch_and_flush(w, 2, 0, MPI_NO_OP, 0), 0);
        MPI_Win_unlock_all(w->win);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

int main(void) {
    enum { BYTES = 40000 };
    test_start();
    const flavor kinds[] = {ALLOCATED, ON_MALLOC, DYNAMIC};
    for (int i = 0; i < (int)LENGTH(kinds); i++) {
        window w = window_open(kinds[i], BYTES);
        // The second time, an earlier MPI_Win_lock_all has found the window free of writers.
        for (int time = 0; i == 0 && time < 2; time++) lock_all_waits_for_a_writer(&w);
        writers_exclude_everyone(&w, i);
        a_waiting_writer_deadlocks_no_readers(&w, i % 2);
        locking_in_a_fixed_order_cannot_deadlock(&w);
        operations_wait_for_the_owners_lock(&w, i % 2 ? BYTES : 8);
        window_close(&w);
    }
    return test_finish();
}

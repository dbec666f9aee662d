// The memory for operations on unmapped windows grows neither with their targets nor with time.
// ranks: 16
// routes: default no-cma
#include "../usage.h"
#include "windows.h"

enum { WORDS = 128, FLAG = 8 * WORDS };

static void add_ones(const window *w, int target, int times) {
    int64_t ones[WORDS];
    for (int i = 0; i < WORDS; i++) ones[i] = 1;
    for (int i = 0; i < times; i++)
        MPI_Accumulate(ones, WORDS, MPI_INT64_T, target, at(w, target, 0), WORDS, MPI_INT64_T,
                       MPI_SUM, w->win);
}

static void all_to_all(void) {
    window w = window_open(ON_MALLOC, FLAG);
    MPI_Win_fence(0, w.win);
    for (int target = 0; target < ranks; target++) add_ones(&w, (rank + target) % ranks, 256);
    MPI_Win_fence(0, w.win);
    CHECK_EQUAL(((int64_t *)w.base)[WORDS - 1], 256 * ranks);
    CHECK(node_file_kib() < 1024L * ranks);
    window_close(&w);
}

static void to_a_sleeper(void) {
    enum { ROUNDS = 1000, CALLS = 40 };
    window w = window_open(ON_MALLOC, FLAG + 8);
    if (rank == 0) {
        long warm_kib = 0;
        MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, w.win);
        for (int round = 0; round < ROUNDS; round++) {
            if (round == 20) warm_kib = heap_kib() + node_file_kib();
            add_ones(&w, 1, CALLS);
            MPI_Win_flush(1, w.win);
        }
        CHECK(heap_kib() + node_file_kib() < warm_kib + 64);
        fetch_and_flush(&w, 1, FLAG, MPI_REPLACE, 1);
        MPI_Win_unlock(1, w.win);
    }
    if (rank == 1) sleep_until_set(w.base + FLAG);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 1) CHECK_EQUAL(((int64_t *)w.base)[WORDS - 1], ROUNDS * CALLS);
    window_close(&w);
}

int main(void) {
    test_start();
    all_to_all();
    to_a_sleeper();
    return test_finish();
}

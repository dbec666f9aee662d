// The fast paths for one number and for an array lose no update to each other.
// routes: default
#include "windows.h"

enum { COUNT = 64, ROUNDS = 200000 };

int main(void) {
    test_start();
    window w = window_open(ALLOCATED, COUNT * sizeof(double));
    double halves[COUNT], seen, last_seen = -1;
    for (int i = 0; i < COUNT; i++) halves[i] = 0.5;
    epoch_begin(w.win, BY_LOCK_ALL);
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Accumulate(halves, COUNT, MPI_DOUBLE, 0, 0, COUNT, MPI_DOUBLE, MPI_SUM, w.win);
        MPI_Accumulate(halves, 1, MPI_DOUBLE, 0, 0, 1, MPI_DOUBLE, MPI_SUM, w.win);
        MPI_Fetch_and_op(halves, &seen, MPI_DOUBLE, 0, 0, MPI_SUM, w.win);
        MPI_Win_flush(0, w.win);
        CHECK(seen >= last_seen + 1.5);
        last_seen = seen;
    }
    epoch_end(w.win, BY_LOCK_ALL);
    for (int i = 0; rank == 0 && i < COUNT; i++)
        CHECK(((double *)w.base)[i] == (i == 0 ? 1.5 : 0.5) * ROUNDS * ranks);
    window_close(&w);
    return test_finish();
}

// A target may overwrite its window as soon as MPI_Win_wait returns. The longest get is streamed,
// and is too long for a socket to take at once.
// ranks: 3
// routes: default tcp double ofi-tcp
#include "windows.h"

int main(void) {
    test_start();
    enum { LONGEST = 2 << 20 };
    static const int counts[] = {1, 4096, LONGEST};
    window w = window_open(DYNAMIC, LONGEST * sizeof(int));
    int *source = (int *)w.base, *results = must_allocate(LONGEST * sizeof(int));
    MPI_Group origin = group_of(1, &left), target = group_of(1, &right);
    for (size_t turn = 0; turn < sizeof counts / sizeof *counts; turn++) {
        int count = counts[turn];
        source[count - 1] = count + rank;
        MPI_Win_post(origin, 0, w.win);
        MPI_Win_start(target, 0, w.win);
        if (rank == 0)
            MPI_Get(results, count, MPI_INT, right, at(&w, right, 0), count, MPI_INT, w.win);
        MPI_Win_complete(w.win);
        if (rank == 0) CHECK_EQUAL(results[count - 1], count + right);
        MPI_Win_wait(w.win);
        source[count - 1] = -1;
    }
    MPI_Group_free(&origin);
    MPI_Group_free(&target);
    free(results);
    window_close(&w);
    return test_finish();
}

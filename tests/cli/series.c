// series KIND: rank 0 issues a hundred operations of one kind on the last rank's window, in one
// epoch. The kinds are "puts" that are adjacent, "sums" that fetch an integer, "swaps" that fetch a
// double, and "products" that fetch one too. With "attachments", it first attaches and detaches
// more regions than there are keys of two bytes, and then issues sums.
#include "../mpi/rma/windows.h"

enum { OPERATIONS = 100, WORD = 8 };

static void issue(const window *w, const char *kind, int step) {
    double old;
    if (strcmp(kind, "puts") == 0) {
        MPI_Put("12345678", WORD, MPI_CHAR, left, step * WORD, WORD, MPI_CHAR, w->win);
    } else if (strcmp(kind, "sums") == 0) {
        CHECK_EQUAL(fetch_and_flush(w, left, 0, MPI_SUM, 1), step);
    } else {
        bool swaps = strcmp(kind, "swaps") == 0;
        MPI_Fetch_and_op(&(double){step + 1}, &old, MPI_DOUBLE, left, 0,
                         swaps ? MPI_REPLACE : MPI_PROD, w->win);
        MPI_Win_flush(left, w->win);
        CHECK(old == (swaps ? step : 0));
    }
}

static void attach_often(void) {
    enum { ATTACHMENTS = 70000 };
    static char region[WORD];
    MPI_Win win;
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    for (int i = 0; i < ATTACHMENTS; i++) {
        MPI_Win_attach(win, region, WORD);
        MPI_Win_detach(win, region);
    }
    MPI_Win_free(&win);
}

int main(int argc, char **argv) {
    test_start();
    CHECK(argc == 2);
    window w = window_open(ON_MALLOC, OPERATIONS * WORD);
    bool attaches = strcmp(argv[1], "attachments") == 0;
    if (attaches) attach_often();
    MPI_Win_lock_all(MPI_MODE_NOCHECK, w.win);
    for (int step = 0; rank == 0 && step < OPERATIONS; step++)
        issue(&w, attaches ? "sums" : argv[1], step);
    MPI_Win_unlock_all(w.win);
    window_close(&w);
    return test_finish();
}

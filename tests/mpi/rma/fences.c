// A fence completes what came before it, and keeps what follows from overtaking that.
// ranks: 2 3
// routes: default mixed tcp double
#include "windows.h"

enum { ROUNDS = 200, LONG_PUT = 8192 };

static void each_epoch_sees_the_last(const window *w, int64_t *values) {
    const int64_t *mine = (const int64_t *)w->base;
    int64_t fetched = 0;
    MPI_Win_fence(0, w->win);
    for (int64_t round = 1; round <= ROUNDS; round++) {
        int count = round % 7 == 0 ? LONG_PUT : 1;
        for (int i = 0; i < count; i++) values[i] = round;
        if (round % 5 == 0)
            MPI_Accumulate(values, count, MPI_INT64_T, right, at(w, right, 0), count, MPI_INT64_T,
                           MPI_REPLACE, w->win);
        else
            MPI_Put(values, count, MPI_INT64_T, right, at(w, right, 0), count, MPI_INT64_T, w->win);
        MPI_Win_fence(0, w->win);
        CHECK_EQUAL(mine[count - 1], round);
        if (round % 3 == 0) MPI_Get(&fetched, 1, MPI_INT64_T, left, at(w, left, 0), 1, MPI_INT64_T, w->win);
        MPI_Win_fence(0, w->win);
        CHECK_EQUAL(fetched, round - round % 3);
    }
}

int main(void) {
    test_start();
    int64_t *values = must_allocate(LONG_PUT * sizeof *values);
    for (flavor kind = 0; kind <= DYNAMIC; kind++) {
        window w = window_open(kind, LONG_PUT * sizeof *values);
        each_epoch_sees_the_last(&w, values);
        window_close(&w);
    }
    free(values);
    return test_finish();
}

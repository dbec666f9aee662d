// A fence completes what came before it, and keeps what follows from overtaking that.
// ranks: 2 3
// routes: default mixed tcp double libfabric roce-ofi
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
        if (round % 3 == 0)
            MPI_Get(&fetched, 1, MPI_INT64_T, left, at(w, left, 0), 1, MPI_INT64_T, w->win);
        MPI_Win_fence(0, w->win);
        CHECK_EQUAL(fetched, round - round % 3);
    }
}

// Rank 0 comes late, and so is in the next epoch before its target has woken to the last. A short
// put and a long one may travel by different routes.
static void a_long_transfer_follows_a_short_put(const window *w, int64_t *values) {
    const int64_t *mine = (const int64_t *)w->base;
    MPI_Aint start = at(w, right, 0);
    for (int64_t round = 1; round <= 8; round++) {
        bool reads = round % 2;
        int64_t early = -round;
        for (int i = 0; i < LONG_PUT; i++) values[i] = round;
        MPI_Win_fence(0, w->win);
        if (rank == 0) {
            usleep(5000);
            MPI_Put(&early, 1, MPI_INT64_T, right, start, 1, MPI_INT64_T, w->win);
        }
        MPI_Win_fence(0, w->win);
        if (rank == 0 && reads)
            MPI_Get(values, LONG_PUT, MPI_INT64_T, right, start, LONG_PUT, MPI_INT64_T, w->win);
        if (rank == 0 && !reads)
            MPI_Put(values, LONG_PUT, MPI_INT64_T, right, start, LONG_PUT, MPI_INT64_T, w->win);
        MPI_Win_fence(0, w->win);
        if (rank == 0 && reads) CHECK_EQUAL(values[0], early);
        if (rank == 1 && !reads) CHECK_EQUAL(mine[0], round);
    }
}

// The target overwrites its half as soon as the fence returns, and the next epoch reads the half
// where the results have landed. The longest get is streamed.
static void gets_end_at_both_sides(flavor kind) {
    enum { HALF = 4 * LONG_PUT };
    static const int counts[] = {1, LONG_PUT / 2, HALF};
    window w = window_open(kind, 2 * sizeof(int64_t[HALF]));
    int64_t *source = (int64_t *)w.base, *results = source + HALF, echo = 0;
    for (int64_t round = 1; round <= ROUNDS / 4; round++) {
        int count = counts[round % 3];
        for (int i = 0; i < count; i++) source[i] = round;
        MPI_Win_fence(0, w.win);
        MPI_Get(results, count, MPI_INT64_T, left, at(&w, left, 0), count, MPI_INT64_T, w.win);
        MPI_Win_fence(0, w.win);
        source[count - 1] = -1;
        MPI_Get(&echo, 1, MPI_INT64_T, right, at(&w, right, (HALF + count - 1) * sizeof echo), 1,
                MPI_INT64_T, w.win);
        MPI_Win_fence(0, w.win);
        CHECK_EQUAL(results[count - 1], round);
        CHECK_EQUAL(echo, round);
    }
    window_close(&w);
}

// Earlier epochs have left a quicker way to the target, which must still see the present one.
static void a_familiar_put_is_still_checked(const window *w, const int64_t *value) {
    MPI_Win_set_errhandler(w->win, MPI_ERRORS_RETURN);
    MPI_Aint start = at(w, right, 0), end = at(w, right, LONG_PUT * sizeof *value);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, w->win);
    CHECK_ERROR(MPI_Put(value, 1, MPI_INT64_T, right, start, 1, MPI_INT64_T, w->win),
                MPI_ERR_RMA_SYNC);
    MPI_Win_fence(0, w->win);
    CHECK_ERROR(MPI_Put(value, 1, MPI_INT64_T, right, end, 1, MPI_INT64_T, w->win),
                MPI_ERR_RMA_RANGE);
    MPI_Win_fence(0, w->win);
    CHECK_EQUAL(MPI_Put(value, 1, MPI_INT64_T, right, start, 1, MPI_INT64_T, w->win), MPI_SUCCESS);
    CHECK_ERROR(MPI_Win_lock_all(0, w->win), MPI_ERR_RMA_SYNC);
    MPI_Win_fence(0, w->win);
}

int main(void) {
    test_start();
    int64_t *values = must_allocate(LONG_PUT * sizeof *values);
    for (flavor kind = 0; kind <= DYNAMIC; kind++) {
        window w = window_open(kind, LONG_PUT * sizeof *values);
        each_epoch_sees_the_last(&w, values);
        a_long_transfer_follows_a_short_put(&w, values);
        a_familiar_put_is_still_checked(&w, values);
        window_close(&w);
        gets_end_at_both_sides(kind);
    }
    free(values);
    return test_finish();
}

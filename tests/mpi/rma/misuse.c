// Misuse gets the standard's error class, changes no byte, and leaves the window usable.
// routes: all
#include "windows.h"

#include <limits.h>

enum { BYTES = 64 };
static char data[2 * BYTES], fetched[2 * BYTES];

static int put_bytes(const window *w, MPI_Aint displacement, int count) {
    return MPI_Put(data, count, MPI_BYTE, right, displacement, count, MPI_BYTE, w->win);
}

static void outside_the_window(const window *w) {
    MPI_Win win = w->win;
    MPI_Aint last_word = at(w, right, BYTES - 8), end = at(w, right, BYTES);
    CHECK_ERROR(put_bytes(w, last_word, 9), MPI_ERR_RMA_RANGE);
    CHECK_ERROR(put_bytes(w, end, 1), MPI_ERR_RMA_RANGE);
    CHECK_ERROR(put_bytes(w, INTPTR_MAX, 8), MPI_ERR_RMA_RANGE);
    CHECK_ERROR(put_bytes(w, w->starts[right] - 1, 8),
                w->starts[right] ? MPI_ERR_RMA_RANGE : MPI_ERR_DISP);
    CHECK_ERROR(MPI_Get(fetched, 3, MPI_INT, right, last_word, 3, MPI_INT, win), MPI_ERR_RMA_RANGE);
    CHECK_ERROR(MPI_Accumulate(data, 2, MPI_LONG, right, last_word, 2, MPI_LONG, MPI_SUM, win),
                MPI_ERR_RMA_RANGE);
    CHECK_ERROR(MPI_Fetch_and_op(data, fetched, MPI_LONG, right, last_word + 1, MPI_SUM, win),
                MPI_ERR_RMA_RANGE);
    CHECK_ERROR(MPI_Compare_and_swap(data, fetched, fetched, MPI_INT, right, end, win),
                MPI_ERR_RMA_RANGE);
    for (int stride = -BYTES; stride <= BYTES;
         stride += 2 * BYTES) { // only the second block is outside
        MPI_Datatype apart;
        MPI_Type_vector(2, 1, stride, MPI_BYTE, &apart);
        MPI_Type_commit(&apart);
        CHECK_ERROR(MPI_Put(data, 2, MPI_BYTE, right, at(w, right, 0), 1, apart, win),
                    MPI_ERR_RMA_RANGE);
        MPI_Type_free(&apart);
    }
}

static void no_op(void *in, void *inout, int *count, MPI_Datatype *type) {
    (void)in, (void)inout, (void)count, (void)type;
}

static void bad_arguments(const window *w) {
    MPI_Win win = w->win;
    MPI_Aint start = at(w, right, 0);
    MPI_Datatype uncommitted;
    MPI_Op own;
    MPI_Type_contiguous(2, MPI_INT, &uncommitted);
    MPI_Op_create(no_op, 1, &own);
    CHECK_ERROR(put_bytes(w, start, -1), MPI_ERR_COUNT);
    CHECK_ERROR(MPI_Put(data, 1, MPI_INT, ranks, start, 1, MPI_INT, win), MPI_ERR_RANK);
    CHECK_ERROR(MPI_Put(NULL, 1, MPI_INT, right, start, 1, MPI_INT, win), MPI_ERR_BUFFER);
    CHECK_ERROR(MPI_Put(data, 1, MPI_DATATYPE_NULL, right, start, 1, MPI_DATATYPE_NULL, win),
                MPI_ERR_TYPE);
    CHECK_ERROR(MPI_Put(data, 2, MPI_INT, right, start, 1, uncommitted, win), MPI_ERR_TYPE);
    CHECK_ERROR(MPI_Put(data, 2, MPI_INT, right, start, 1, MPI_INT, win), MPI_ERR_TYPE);
    CHECK_ERROR(MPI_Get(fetched, 1, MPI_INT, right, start, 2, MPI_INT, win), MPI_ERR_TYPE);
    CHECK_ERROR(MPI_Accumulate(data, 1, MPI_FLOAT, right, start, 1, MPI_INT, MPI_SUM, win),
                MPI_ERR_TYPE);
    CHECK_ERROR(MPI_Accumulate(data, 1, MPI_FLOAT, right, start, 1, MPI_FLOAT, MPI_BOR, win),
                MPI_ERR_OP);
    CHECK_ERROR(MPI_Accumulate(data, 1, MPI_INT, right, start, 1, MPI_INT, MPI_NO_OP, win),
                MPI_ERR_OP);
    CHECK_ERROR(MPI_Accumulate(data, 1, MPI_INT, right, start, 1, MPI_INT, own, win), MPI_ERR_OP);
    CHECK_ERROR(MPI_Compare_and_swap(data, fetched, fetched, MPI_DOUBLE, right, start, win),
                MPI_ERR_TYPE);
    CHECK_ERROR(MPI_Put(data, 1, MPI_INT, right, start, 1, MPI_INT, MPI_WIN_NULL), MPI_ERR_WIN);
    CHECK_ERROR(MPI_Put(data, 1, MPI_INT, right, start, 1, MPI_INT, (MPI_Win)data), MPI_ERR_WIN);
    MPI_Type_free(&uncommitted);
    MPI_Op_free(&own);
}

static void outside_any_epoch(window *w) {
    MPI_Win win = w->win;
    int flag;
    CHECK_ERROR(put_bytes(w, at(w, right, 0), 8), MPI_ERR_RMA_SYNC);
    CHECK_ERROR(MPI_Fetch_and_op(data, fetched, MPI_INT, right, at(w, right, 0), MPI_SUM, win),
                MPI_ERR_RMA_SYNC);
    CHECK_ERROR(MPI_Put(data, 1, MPI_INT, -7, 0, 1, MPI_INT, win), MPI_ERR_RANK);
    CHECK_ERROR(MPI_Win_flush(right, win), MPI_ERR_RMA_SYNC);
    CHECK_ERROR(MPI_Win_flush_all(win), MPI_ERR_RMA_SYNC);
    CHECK_ERROR(MPI_Win_unlock(right, win), MPI_ERR_RMA_SYNC);
    CHECK_ERROR(MPI_Win_unlock_all(win), MPI_ERR_RMA_SYNC);
    CHECK_ERROR(MPI_Win_complete(win), MPI_ERR_RMA_SYNC);
    CHECK_ERROR(MPI_Win_wait(win), MPI_ERR_RMA_SYNC);
    CHECK_ERROR(MPI_Win_test(win, &flag), MPI_ERR_RMA_SYNC);
    CHECK_ERROR(MPI_Win_lock(0, right, 0, win), MPI_ERR_LOCKTYPE);
    CHECK_ERROR(MPI_Win_lock_all(MPI_MODE_NOPUT, win), MPI_ERR_ASSERT);
}

static void clashing_epochs(window *w) {
    MPI_Win win = w->win;
    MPI_Request request;
    MPI_Win_lock(MPI_LOCK_SHARED, rank, 0, win);
    CHECK_ERROR(put_bytes(w, at(w, right, 0), 8), MPI_ERR_RMA_SYNC);
    CHECK_ERROR(MPI_Win_lock(MPI_LOCK_SHARED, rank, 0, win), MPI_ERR_RMA_SYNC);
    CHECK_ERROR(MPI_Win_lock_all(0, win), MPI_ERR_RMA_SYNC);
    CHECK_ERROR(MPI_Win_start(MPI_GROUP_EMPTY, 0, win), MPI_ERR_RMA_SYNC);
    CHECK_ERROR(MPI_Win_fence(0, win), MPI_ERR_RMA_SYNC);
    CHECK_ERROR(MPI_Win_free(&w->win), MPI_ERR_RMA_SYNC);
    MPI_Win_unlock(rank, win);

    MPI_Win_fence(0, win);
    CHECK_ERROR(MPI_Get(fetched, 1, MPI_INT, right, at(w, right, 0), 1, MPI_INT, win), MPI_SUCCESS);
    CHECK_ERROR(MPI_Win_lock(MPI_LOCK_SHARED, right, 0, win), MPI_ERR_RMA_SYNC);
    CHECK_ERROR(MPI_Win_flush(right, win), MPI_ERR_RMA_SYNC);
    CHECK_ERROR(MPI_Rput(data, 1, MPI_INT, right, at(w, right, 0), 1, MPI_INT, win, &request),
                MPI_ERR_RMA_SYNC);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
}

// Only the last rank errs, and nobody is left waiting for it.
static void a_failed_creation_fails_everywhere(void) {
    bool errs = rank == ranks - 1;
    void *base;
    MPI_Win win;
    CHECK_ERROR(MPI_Win_create(data, errs ? -1 : 8, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win),
                MPI_ERR_SIZE);
    CHECK_ERROR(MPI_Win_allocate(8, !errs, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win),
                MPI_ERR_DISP);
    CHECK_ERROR(MPI_Win_allocate(errs ? (MPI_Aint)1 << 50 : 8, 1, MPI_INFO_NULL, MPI_COMM_WORLD,
                                 &base, &win),
                MPI_ERR_NO_MEM);
    CHECK_ERROR(MPI_Alloc_mem(INTPTR_MAX, MPI_INFO_NULL, &base), MPI_ERR_NO_MEM);
    CHECK_ERROR(MPI_Free_mem(data), MPI_ERR_BASE);
}

int main(void) {
    test_start();
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    memset(data, 0x55, sizeof data);
    a_failed_creation_fails_everywhere();
    for (flavor kind = 0; kind < FLAVORS; kind++) {
        window w = window_open(kind, BYTES);
        MPI_Win_set_errhandler(w.win, MPI_ERRORS_RETURN);
        outside_any_epoch(&w);
        for (epoch_kind epoch = 0; epoch < EPOCH_KINDS; epoch++) {
            epoch_begin(w.win, epoch);
            outside_the_window(&w);
            bad_arguments(&w);
            epoch_end(w.win, epoch);
            outside_any_epoch(&w);
        }
        clashing_epochs(&w);
        for (int i = 0; i < BYTES; i++) CHECK(w.base[i] == 0 && fetched[i] == 0);
        MPI_Win stale = w.win;
        window_close(&w);
        CHECK_ERROR(MPI_Win_fence(0, stale), MPI_ERR_WIN);
    }
    return test_finish();
}

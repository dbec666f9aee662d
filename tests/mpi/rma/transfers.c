// Puts and gets move exactly their bytes, at sizes on both sides of every route's thresholds.
// ranks: 1 3
// routes: all hostile hostile-mixed roce-ucx
#include "windows.h"

enum { GUARD = 67, LARGEST = 300001 };
static const int sizes[] = {1, 4, 8, 13, 129, 2049, 12289, 16384, 16385, 70001, LARGEST};

static char byte_of(int owner, int size, int index) {
    return (char)((owner * 31 + size + index * 7) % 251 + 1);
}

static void check_bytes(const char *memory, int owner, int size) {
    for (int i = -GUARD; i < size + GUARD; i++)
        CHECK_EQUAL(memory[GUARD + i], i >= 0 && i < size ? byte_of(owner, size, i) : 0);
}

static void put_and_get_back(const window *w, epoch_kind kind, int size, char *local) {
    for (int i = 0; i < size; i++) local[i] = byte_of(rank, size, i);
    epoch_begin(w->win, kind);
    MPI_Put(local, size, MPI_BYTE, right, at(w, right, GUARD), size, MPI_BYTE, w->win);
    epoch_end(w->win, kind);
    check_bytes(w->base, left, size);

    memset(local, 0, (size_t)size + 2 * GUARD);
    epoch_begin(w->win, kind);
    MPI_Get_c(local + GUARD, size, MPI_BYTE, right, at(w, right, GUARD), size, MPI_BYTE, w->win);
    epoch_end(w->win, kind);
    check_bytes(local, rank, size);
    memset(w->base, 0, (size_t)size + 2 * GUARD);
}

// The origin buffer is scribbled on as soon as the standard allows.
static void local_completion_frees_the_buffer(const window *w, int size, char *local,
                                              bool by_request) {
    MPI_Request request;
    for (int i = 0; i < size; i++) local[i] = byte_of(rank, size, i);
    epoch_begin(w->win, BY_LOCK_ALL);
    if (by_request) {
        MPI_Rput(local, size, MPI_BYTE, right, at(w, right, GUARD), size, MPI_BYTE, w->win,
                 &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    } else {
        MPI_Put_c(local, size, MPI_BYTE, right, at(w, right, GUARD), size, MPI_BYTE, w->win);
        MPI_Win_flush_local(right, w->win);
    }
    memset(local, 0, (size_t)size + 2 * GUARD);
    settle(w->win);
    check_bytes(w->base, left, size);
    if (by_request) {
        MPI_Rget(local + GUARD, size, MPI_BYTE, right, at(w, right, GUARD), size, MPI_BYTE, w->win,
                 &request);
        for (int done = 0; !done;) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    } else {
        MPI_Get(local + GUARD, size, MPI_BYTE, right, at(w, right, GUARD), size, MPI_BYTE, w->win);
        MPI_Win_flush_local_all(w->win);
    }
    check_bytes(local, rank, size);
    epoch_end(w->win, BY_LOCK_ALL);
    memset(w->base, 0, (size_t)size + 2 * GUARD);
}

// More operations than any queue holds, none of them next to the one before.
static void bursts_overrun_no_queue(const window *w) {
    enum { COUNT = 3001 };
    static int64_t values[COUNT], fetched[COUNT];
    epoch_begin(w->win, BY_LOCK_ALL);
    for (size_t n = 0, i = 0; n < COUNT; n++, i = (i + 7) % COUNT) {
        values[i] = (int64_t)i * ranks + rank;
        MPI_Put(&values[i], 1, MPI_INT64_T, right, at(w, right, 8 * i), 1, MPI_INT64_T, w->win);
    }
    MPI_Win_flush(right, w->win);
    for (size_t i = 0; i < COUNT; i++)
        MPI_Get(&fetched[i], 1, MPI_INT64_T, right, at(w, right, 8 * i), 1, MPI_INT64_T, w->win);
    epoch_end(w->win, BY_LOCK_ALL);
    for (int i = 0; i < COUNT; i++) {
        CHECK_EQUAL(fetched[i], values[i]);
        CHECK_EQUAL(((int64_t *)w->base)[i], i * ranks + left);
    }
    memset(w->base, 0, sizeof values);
}

// The datatypes are freed while the operations may still be under way.
static void strided(const window *w, int blocks, int length) {
    int *local = must_allocate(sizeof(int) * 3 * blocks * length), count = blocks * length;
    MPI_Datatype thirds, halves;
    MPI_Type_vector(count, 1, 3, MPI_INT, &thirds);
    MPI_Type_vector(blocks, length, 2 * length, MPI_INT, &halves);
    MPI_Type_commit(&thirds);
    MPI_Type_commit(&halves);
    for (int i = 0; i < count; i++) local[3 * i] = rank + i + 1;
    epoch_begin(w->win, BY_LOCK_ALL);
    MPI_Put(local, 1, thirds, right, at(w, right, 0), 1, halves, w->win);
    MPI_Win_flush(right, w->win);
    MPI_Get(local + 1, 1, thirds, right, at(w, right, 0), 1, halves, w->win);
    MPI_Type_free(&thirds);
    MPI_Type_free(&halves);
    epoch_end(w->win, BY_LOCK_ALL);
    for (int i = 0; i < count; i++) {
        const int *landed = (int *)w->base + i / length * 2 * length + i % length;
        CHECK(landed[0] == left + i + 1 && landed[length] == 0);
        CHECK(local[3 * i + 1] == rank + i + 1 && local[3 * i + 2] == 0);
    }
    memset(w->base, 0, sizeof(int) * 2 * count);
    free(local);
}

static void empty_transfers_do_nothing(const window *w) {
    int value = 5;
    MPI_Request request;
    epoch_begin(w->win, BY_LOCK_ALL);
    MPI_Put(&value, 1, MPI_INT, MPI_PROC_NULL, 0, 1, MPI_INT, w->win);
    MPI_Put(NULL, 0, MPI_INT, right, at(w, right, 0), 0, MPI_DOUBLE, w->win);
    MPI_Accumulate(&value, 0, MPI_INT, right, at(w, right, 0), 0, MPI_DOUBLE, MPI_SUM, w->win);
    MPI_Rget(&value, 1, MPI_INT, MPI_PROC_NULL, 0, 1, MPI_INT, w->win, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Win_flush(MPI_PROC_NULL, w->win);
    epoch_end(w->win, BY_LOCK_ALL);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, MPI_PROC_NULL, 0, w->win);
    MPI_Win_unlock(MPI_PROC_NULL, w->win);
    CHECK(value == 5 && *(int *)w->base == 0);
}

int main(void) {
    test_start();
    char *on_heap = must_allocate(LARGEST + 2 * GUARD), *from_mpi;
    MPI_Alloc_mem(LARGEST + 2 * GUARD, MPI_INFO_NULL, &from_mpi);
    for (flavor kind = 0; kind < WORD_MODE; kind++) {
        window w = window_open(kind, LARGEST + 2 * GUARD);
        for (size_t i = 0; i < LENGTH(sizes); i++) {
            put_and_get_back(&w, (kind + i) % EPOCH_KINDS, sizes[i], kind % 2 ? on_heap : from_mpi);
            local_completion_frees_the_buffer(&w, sizes[i], kind % 2 ? from_mpi : on_heap,
                                              (kind / 2 + i) % 2);
        }
        if (kind <= ON_MALLOC) bursts_overrun_no_queue(&w);
        strided(&w, 5000, 1);
        strided(&w, 3, 9000);
        strided(&w, 7, 3);
        empty_transfers_do_nothing(&w);
        window_close(&w);
    }
    MPI_Free_mem(from_mpi);
    free(on_heap);
    return test_finish();
}

// Programs with one mistake that one node forgives, for hostile.sh: careless SCENE [mended]
// Rank 0 is the origin. Whichever rank can tell prints whether the result is right.
#include "../mpi/check.h"

#include <mpi-ext.h>
#include <sched.h>

enum { WORDS = 64, VALUE = 7, FIRST_VALUE = 3 };

static MPI_Win win;
static volatile int64_t *memory;
static bool is_mended;

static void tell(bool is_right) { puts(is_right ? "right" : "wrong"); }

static void put(const int64_t *value) { MPI_Put(value, 1, MPI_INT64_T, 1, 0, 1, MPI_INT64_T, win); }

static void check_at_target(void) {
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_sync(win);
    if (rank == 1) tell(memory[0] == VALUE);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void missing_flush(void) {
    static const int64_t value = VALUE;
    if (rank == 0) put(&value);
    if (is_mended) MPI_Win_flush(1, win);
    check_at_target();
}

// The buffer is free after either flush.
static void local_flush(void) {
    int64_t value = VALUE;
    if (rank == 0) put(&value);
    MPI_Win_flush_local_all(win);
    value = 0;
    if (is_mended) MPI_Win_flush_all(win);
    check_at_target();
}

static void waited_put(void) {
    int64_t value = VALUE;
    MPI_Request request = MPI_REQUEST_NULL;
    if (rank == 0) MPI_Rput(&value, 1, MPI_INT64_T, 1, 0, 1, MPI_INT64_T, win, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    value = 0;
    if (is_mended) MPI_Win_flush(1, win);
    check_at_target();
}

static void reused_buffer(void) {
    int64_t value = VALUE;
    if (rank == 0) put(&value);
    if (is_mended) MPI_Win_flush_local(1, win);
    value = 0;
    MPI_Win_flush(1, win);
    check_at_target();
}

static void early_read(void) {
    int64_t value = 0;
    if (rank != 0) return;
    MPI_Get(&value, 1, MPI_INT64_T, 1, 0, 1, MPI_INT64_T, win);
    if (is_mended) MPI_Win_flush_local(1, win);
    tell(value == FIRST_VALUE);
    MPI_Win_flush(1, win);
}

// Completing one request says nothing of another.
static void other_request(void) {
    int64_t values[2] = {0};
    MPI_Request requests[2];
    if (rank != 0) return;
    for (int i = 0; i < 2; i++)
        MPI_Rget(&values[i], 1, MPI_INT64_T, 1, 0, 1, MPI_INT64_T, win, &requests[i]);
    MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
    if (is_mended) MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    tell(values[0] == FIRST_VALUE && values[1] == FIRST_VALUE);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
}

static void notice_alone(void) {
    static const int64_t value = VALUE;
    if (rank == 0) {
        put(&value);
        if (is_mended) MPIX_Win_order(1, win);
        MPIX_Put_notify(NULL, 0, MPI_BYTE, 1, 0, 0, MPI_BYTE, 0, win);
    } else {
        MPIX_Win_notify_wait(0, 1, win);
        tell(memory[0] == VALUE);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

// Puts have no order, and accumulates have. This also prints which one came last.
static void overlapping(void) {
    int64_t values[WORDS], last = 0;
    if (rank != 0) return;
    for (int i = 0; i < WORDS; i++) {
        values[i] = i;
        is_mended
            ? MPI_Accumulate(&values[i], 1, MPI_INT64_T, 1, 0, 1, MPI_INT64_T, MPI_REPLACE, win)
            : (put(&values[i]), 0);
    }
    MPI_Win_flush(1, win);
    MPI_Get(&last, 1, MPI_INT64_T, 1, 0, 1, MPI_INT64_T, win);
    MPI_Win_flush(1, win);
    tell(last == WORDS - 1);
    printf("last %d\n", (int)last);
}

// No mistake: the origin then makes no call at all, and waits for an answer that depends on its
// put.
__attribute__((no_sanitize("thread"))) static void eventual(void) {
    static const int64_t value = VALUE;
    if (rank == 0) put(&value);
    while (memory[0] != VALUE) sched_yield();
    if (rank == 0) tell(true);
    if (rank == 1) MPI_Put(&value, 1, MPI_INT64_T, 0, 0, 1, MPI_INT64_T, win);
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {{"missing-flush", missing_flush},
                  {"local-flush", local_flush},
                  {"waited-put", waited_put},
                  {"reused-buffer", reused_buffer},
                  {"early-read", early_read},
                  {"other-request", other_request},
                  {"notice-alone", notice_alone},
                  {"overlapping", overlapping},
                  {"eventual", eventual}};
    test_start();
    CHECK(argc >= 2);
    is_mended = argc > 2;
    size_t scene = 0;
    while (strcmp(scenes[scene].name, argv[1]) != 0) CHECK(++scene < LENGTH(scenes));
    MPI_Win_allocate(sizeof *memory, sizeof *memory, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &win);
    memory[0] = FIRST_VALUE;
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_lock_all(0, win);
    scenes[scene].play();
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
    return test_finish();
}

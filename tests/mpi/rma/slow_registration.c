// A rank serves its peers while it registers memory, which can take seconds. The verbs double keeps
// the target in each such call until the origin's accumulate has arrived, so a call that blocks
// service hangs.
// routes: double
#include "devices.h"
#include "windows.h"

enum { ORIGIN, TARGET };
enum { ENTERED, RELEASED, FLAGS };
enum { LARGE_BYTES = 1 << 20 };

static window flags;
static int64_t stays;

// The words are polled with no synchronisation at all, since this runs inside an MPI call.
__attribute__((no_sanitize("thread"))) static void stay_until_released(void) {
    volatile int64_t *words = (volatile int64_t *)flags.base;
    words[ENTERED] = ++stays;
    while (words[RELEASED] < stays) usleep(1000);
}

static void stay_in_next_call(void) {
    void (*_Atomic *hook)(void) = symbol_of_double("double_before_next_registration");
    CHECK(hook);
    *hook = stay_until_released;
}

static void release_target(void) {
    stays++;
    while (fetch_and_flush(&flags, TARGET, ENTERED * sizeof stays, MPI_NO_OP, 0) < stays)
        usleep(1000);
    fetch_and_flush(&flags, TARGET, RELEASED * sizeof stays, MPI_SUM, 1);
}

// The target's part of the next call registers or deregisters memory.
static void hold_target_in(const char *call) {
    test_context = call;
    rank == TARGET ? stay_in_next_call() : release_target();
}

int main(void) {
    test_start();
    CHECK_EQUAL(ranks, 2);
    flags = window_open(ON_MALLOC, FLAGS * sizeof stays);
    window large = window_open(DYNAMIC, LARGE_BYTES);
    char *buffer = must_allocate(LARGE_BYTES);
    MPI_Win_lock_all(0, flags.win);
    MPI_Win_lock_all(0, large.win);

    hold_target_in("a large put");
    if (rank == TARGET)
        MPI_Put(buffer, LARGE_BYTES, MPI_BYTE, ORIGIN, at(&large, ORIGIN, 0), LARGE_BYTES, MPI_BYTE,
                large.win);
    MPI_Win_unlock_all(large.win);
    hold_target_in("MPI_Win_attach");
    MPI_Win_attach(large.win, buffer, LARGE_BYTES);
    hold_target_in("MPI_Win_detach");
    MPI_Win_detach(large.win, buffer);

    CHECK_EQUAL(stays, 3);
    MPI_Win_unlock_all(flags.win);
    window_close(&large);
    window_close(&flags);
    free(buffer);
    return test_finish();
}

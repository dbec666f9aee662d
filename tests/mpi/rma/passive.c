// Every operation completes while its target stays outside MPI, and an idle agent never runs.
// routes: all roce-ucx
#include "windows.h"

#include <sys/resource.h>
#include <unistd.h>

enum { LARGE = 100000, FLAG = 0, COUNTER = 8, DATA = 64 };

static void access_a_sleeper(const window *w) {
    char *data = must_allocate(LARGE);
    int64_t five = 5, zero = 0, old;
    memset(data, 7, LARGE);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, w->win);
    MPI_Put(data, LARGE, MPI_BYTE, 1, at(w, 1, DATA), LARGE, MPI_BYTE, w->win);
    MPI_Compare_and_swap(&five, &zero, &old, MPI_INT64_T, 1, at(w, 1, COUNTER), w->win);
    MPI_Accumulate(&five, 1, MPI_INT64_T, 1, at(w, 1, COUNTER), 1, MPI_INT64_T, MPI_PROD, w->win);
    MPI_Win_unlock(1, w->win);
    memset(data, 0, LARGE);
    MPI_Win_lock_all(0, w->win);
    MPI_Get(data, LARGE, MPI_BYTE, 1, at(w, 1, DATA), LARGE, MPI_BYTE, w->win);
    CHECK_EQUAL(fetch_and_flush(w, 1, COUNTER, MPI_SUM, 1), 25);
    CHECK(old == 0 && data[0] == 7 && data[LARGE - 1] == 7);
    // An operation above that needed the sleeper would have left it asleep for ever.
    fetch_and_flush(w, 1, FLAG, MPI_REPLACE, 1);
    MPI_Win_unlock_all(w->win);
    free(data);
}

static long switches_of_other_threads(void) {
    struct rusage process, thread;
    getrusage(RUSAGE_SELF, &process);
    getrusage(RUSAGE_THREAD, &thread);
    return process.ru_nvcsw + process.ru_nivcsw - thread.ru_nvcsw - thread.ru_nivcsw;
}

// Once the traffic has died down, an interval passes in which no other thread is scheduled. One
// that ran on a timer, or spun, would never allow that.
static void other_threads_come_to_rest(void) {
    for (long before = -1, after; before != (after = switches_of_other_threads()); before = after)
        usleep(50000);
}

// Some providers of libfabric have nothing that a thread could sleep on. Their routes say so.
static bool agent_must_nap(void) { return test_setting("TEST_NO_WAIT_OBJECT", 0); }

int main(void) {
    test_start();
    for (flavor kind = 0; kind < FLAVORS; kind++) {
        window w = window_open(kind, DATA + LARGE);
        rank == 0 ? access_a_sleeper(&w) : sleep_until_set(w.base + FLAG);
        MPI_Barrier(MPI_COMM_WORLD);
        if (rank == 1) CHECK(*(int64_t *)(w.base + COUNTER) == 26 && w.base[DATA + LARGE - 1] == 7);
        if (kind == DYNAMIC && !agent_must_nap()) other_threads_come_to_rest();
        window_close(&w);
    }
    return test_finish();
}

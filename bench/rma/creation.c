// Window creation: a round frees a window and makes it again.
#include "../common/job.h"
#include "../common/measure.h"
#include "../common/window.h"
#include "tests.h"

static void run_rounds(void *state, int thread, int count) {
    (void)thread;
    while (count--) window_renew(state);
}

// The last window must work: each rank reads the next one's last word.
static void verify(window *w) {
    int next = (rank + 1) % ranks;
    size_t last = w->count - 1;
    word found = 0;
    window_reset(w);
    MPI_Win_lock(MPI_LOCK_SHARED, next, 0, w->win);
    MPI_Get(&found, 1, WORD_TYPE, next, window_displacement(w, next, last), 1, WORD_TYPE, w->win);
    MPI_Win_unlock(next, w->win);
    verify_word("the next rank's window", last, found, initial_word(next, last));
    MPI_Barrier(MPI_COMM_WORLD);
}

bench_result run_creation(const bench_trial *trial) {
    window w = window_create(trial->flavor, trial->bytes / sizeof(word));
    // All ranks make one window together, so it is counted once.
    bench_timing timing = measure(&(workload){run_rounds, &w, .operations = rank == 0});
    verify(&w);
    return window_finish(&w, timing);
}

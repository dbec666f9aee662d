// In the unified model, an operation becomes visible at its target in the end, even if its origin
// makes no further call. So a thread completes those that have been put off for too long. The agent
// cannot, since issuing may wait.
#include "osc/hostile/queue.h"

#include "core/engine.h"
#include "core/thread.h"

#include <errno.h>
#include <semaphore.h>
#include <time.h>

#define NS_PER_S UINT64_C(1000000000)
// A program that depends on this would crawl, so the patience halves each time that it runs out. It
// is renewed now and then, for a program that only has long epochs.
#define LONGEST_PATIENCE_NS (2 * NS_PER_S)
#define SHORTEST_PATIENCE_NS (NS_PER_S / 1000)
#define RENEWAL_NS (30 * NS_PER_S)

static struct {
    bool is_started; // engine lock
    pthread_t thread;
    sem_t stop;
} timer;

static bool is_stopped_by(uint64_t time_ns) {
    struct timespec until = {(time_t)(time_ns / NS_PER_S), (long)(time_ns % NS_PER_S)};
    return sem_clockwait(&timer.stop, CLOCK_MONOTONIC, &until) == 0;
}

static void *run(FS_UNUSED void *unused) {
    uint64_t patience_ns = LONGEST_PATIENCE_NS, renewed_ns = fs_now_ns();
    while (!is_stopped_by(fs_now_ns() + patience_ns / 4)) {
        uint64_t now_ns = fs_now_ns();
        fs_engine_enter();
        if (fs_delayed_queues_complete_older(now_ns - FS_MIN(patience_ns, now_ns)))
            patience_ns = FS_MAX(patience_ns / 2, SHORTEST_PATIENCE_NS);
        fs_engine_leave();
        if (now_ns - renewed_ns < RENEWAL_NS) continue;
        patience_ns = LONGEST_PATIENCE_NS;
        renewed_ns = now_ns;
    }
    return NULL;
}

int fs_hostile_start_timer(void) {
    if (timer.is_started) return MPI_SUCCESS;
    sem_init(&timer.stop, false, 0);
    if ((errno = fs_thread_start(&timer.thread, "farside/hostile", run)) != 0)
        return fs_error(MPI_ERR_OTHER,
                        "cannot start the thread of FARSIDE_HOSTILE: %m (see ulimit -u)");
    timer.is_started = true;
    return MPI_SUCCESS;
}

void fs_hostile_stop_timer(void) {
    if (!timer.is_started) return;
    timer.is_started = false;
    sem_post(&timer.stop);
    unsigned depth = fs_engine_suspend();
    fs_thread_join(timer.thread);
    fs_engine_resume(depth);
}

#include "watchdog.h"

#include "boot/boot.h"
#include "core/agent.h"
#include "core/engine.h"
#include "core/log.h"
#include "core/thread.h"
#include "options.h"

#include <unistd.h>

enum {
    TICK_US = 50000,
    // In timeouts. A wait for the launcher is also one for the slowest rank's tests.
    COLLECTIVE_PATIENCE = 3,
    LAUNCHER_PATIENCE = 10,
};

typedef enum { NOTHING, NETWORK, LAUNCHER } wait_kind;

static watchdog_handlers handlers;
static pthread_t main_thread;

// The lock guards the rest. It may be taken under the engine lock.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct wait {
    wait_kind kind;
    const char *activity;
    int peer_node;
    double limit_s;
    double waited_s; // counted in ticks and not by the clock, so that a suspended job goes on
} current;
static failure_facts failure;
static bool is_taken_over;

static bool is_main_thread(void) { return pthread_equal(pthread_self(), main_thread); }

static _Noreturn void stay_behind(void) {
    if (fs_engine_thread.depth > 0) fs_engine_suspend();
    for (;;) pause();
}

// Under the lock.
static void record_failure(int peer_node, const char *cause) {
    if (failure.happened) return;
    failure = (failure_facts){.happened = true, .peer_node = peer_node};
    COPY_TEXT(failure.activity, current.kind == NETWORK ? current.activity : "another node's test");
    COPY_TEXT(failure.cause, cause);
}

// ---- The watched threads

static void watch(struct wait next) {
    pthread_mutex_lock(&lock);
    bool is_left_behind = is_taken_over && is_main_thread();
    if (!is_left_behind) current = next;
    pthread_mutex_unlock(&lock);
    if (is_left_behind) stay_behind();
}

void watch_link(const char *activity, int peer_node) {
    watch((struct wait){NETWORK, activity, peer_node, options.timeout_s});
}

void watch_collective(const char *activity) {
    watch((struct wait){NETWORK, activity, NOBODY, COLLECTIVE_PATIENCE * options.timeout_s});
}

void watch_launcher(const char *awaited) {
    watch((struct wait){LAUNCHER, awaited, NOBODY, LAUNCHER_PATIENCE * options.timeout_s});
}

void watch_nothing(void) { watch((struct wait){NOTHING}); }

void watchdog_check(int mpi_error) {
    if (mpi_error == MPI_SUCCESS) return;
    watchdog_hear_fatal(fs_error_cause());
    fs_fatal("%s", fs_error_cause());
}

// A thread that is talking to the launcher cannot be replaced, so its fault ends the job as usual.
void watchdog_hear_fatal(const char *cause) {
    pthread_mutex_lock(&lock);
    bool can_be_spared =
        fs_agent_is_caller() || (is_main_thread() && (current.kind == NETWORK || is_taken_over));
    if (can_be_spared) record_failure(NOBODY, cause);
    pthread_mutex_unlock(&lock);
    if (can_be_spared) stay_behind();
}

void watchdog_hear_lost_peer(int peer, const char *cause) {
    pthread_mutex_lock(&lock);
    record_failure(fs_job_node_of(peer), cause);
    pthread_mutex_unlock(&lock);
}

failure_facts watchdog_failure(void) {
    pthread_mutex_lock(&lock);
    failure_facts first = failure;
    pthread_mutex_unlock(&lock);
    return first;
}

// ---- The watchdog's own threads

static void *take_over(FS_UNUSED void *nothing) {
    handlers.take_over();
    return NULL;
}

// Under the lock. The successor needs watching too, since a dead link may be the launcher's as
// well.
static void replace_main_thread(void) {
    record_failure(current.peer_node, "");
    is_taken_over = true;
    current = (struct wait){LAUNCHER, "the library", NOBODY, LAUNCHER_PATIENCE * options.timeout_s};
    pthread_t successor;
    fs_thread_start(&successor, "doctor/finish", take_over); // if it fails, that wait runs out
}

static void *run(FS_UNUSED void *nothing) {
    for (;;) {
        usleep(TICK_US);
        pthread_mutex_lock(&lock);
        current.waited_s += TICK_US / 1e6;
        if (current.kind == NETWORK && (failure.happened || current.waited_s > current.limit_s))
            replace_main_thread();
        struct wait seen = current;
        pthread_mutex_unlock(&lock);
        // Rank 0 prints the report, so the others give it time to speak first.
        if (seen.kind == LAUNCHER && seen.waited_s > seen.limit_s &&
            (fs_log_rank() == 0 || seen.waited_s > 2 * seen.limit_s))
            handlers.launcher_is_silent(seen.activity, seen.waited_s);
    }
    return NULL;
}

int watchdog_start(watchdog_handlers chosen) {
    handlers = chosen;
    main_thread = pthread_self();
    pthread_t thread;
    return fs_thread_start(&thread, "doctor/watchdog", run);
}

// A user thread's wait: spin, then yield, then sleep. Of several sleeping threads, one sleeps on
// the descriptors; the others follow it, on a futex.
#include "core/error.h"
#include "core/node.h"
#include "core/sleep.h"

#include <linux/futex.h>
#include <poll.h>
#include <sched.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    // Idle polls before the first yield: a few microseconds' worth, or next to none when crowded.
    SPINS = 1024,
    COSTLY_SPINS = 128,
    CROWDED_SPINS = 2,
    // A pause can take as long as a reply from another core, so the first of them have none.
    EAGER_SPINS = 256,
    // Relieving the agent costs two system calls, which a short wait is better off without.
    POLLS_BEFORE_RELIEF = 512,
    // Waking from sleep costs tens of microseconds, so a rank with its own core is slow to sleep.
    YIELD_NS = 2000000,
    CROWDED_YIELD_NS = 200000,
};

const fs_observer *fs_wait_observer;

static unsigned waiting_threads;
static bool sleeper_chosen; // a thread sleeps on the descriptors
static bool alarm_due;      // and its alarm has not been sounded
static int sleeper_alarm = -1;
static unsigned followers;
static atomic_uint generation; // the followers' futex; changed under the engine lock

int fs_wait_init(void) {
    sleeper_alarm = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    return sleeper_alarm >= 0 ? MPI_SUCCESS
                              : fs_error(MPI_ERR_OTHER, "eventfd: %m (see ulimit -n)");
}

void fs_wait_finalize(void) { close(sleeper_alarm); }

void fs_wait_notify(void) {
    fs_engine_has_sleepers = false;
    if (FS_UNLIKELY(alarm_due)) {
        alarm_due = false;
        eventfd_write(sleeper_alarm, 1);
    }
    if (FS_UNLIKELY(followers)) {
        followers = 0;
        atomic_fetch_add_explicit(&generation, 1, memory_order_relaxed);
        syscall(SYS_futex, &generation, FUTEX_WAKE_PRIVATE, INT32_MAX);
    }
}

static void relax_core(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

static void yield_core(void) {
    unsigned depth = fs_engine_suspend();
    sched_yield();
    fs_engine_resume(depth);
}

static void disarm(fs_waiter *waiter) {
    waiter->armed = false;
    atomic_store_explicit(&fs_node_own_mailbox()->asleep, false, memory_order_relaxed);
}

static const struct timespec *limit_of(const fs_waiter *waiter, struct timespec *storage) {
    static const struct timespec until_inspection = {.tv_sec = FS_INSPECTION_INTERVAL_S};
    fs_rest rest = waiter->unannounced ? FS_MAX(waiter->rest, FS_REST_NAP) : waiter->rest;
    if (rest == FS_REST_SLEEP) return &until_inspection;
    return fs_rest_limit(rest, fs_now_ns() - waiter->idle_since_ns, storage);
}

static void sleep_on_descriptors(fs_waiter *waiter) {
    struct pollfd descriptors[] = {{fs_progress_descriptor(), POLLIN, 0},
                                   {sleeper_alarm, POLLIN, 0}};
    struct timespec storage;
    fs_engine_has_sleepers = alarm_due = sleeper_chosen = true;
    unsigned depth = fs_engine_suspend();
    int ready = ppoll(descriptors, FS_LENGTH(descriptors), limit_of(waiter, &storage), NULL);
    fs_engine_resume(depth);
    if (!alarm_due) eventfd_read(sleeper_alarm, &(eventfd_t){0});
    alarm_due = sleeper_chosen = false;
    disarm(waiter);
    if (descriptors[0].revents) fs_node_clear_doorbell();
    if (ready > 0) waiter->idle_polls = 0;
    fs_wait_notify(); // the doorbell may have rung for a follower
}

static void follow_sleeper(fs_waiter *waiter) {
    unsigned seen = atomic_load_explicit(&generation, memory_order_relaxed);
    struct timespec storage;
    waiter->rest = FS_REST_SLEEP; // the sources are the sleeper's concern
    followers++;
    fs_engine_has_sleepers = true;
    unsigned depth = fs_engine_suspend();
    syscall(SYS_futex, &generation, FUTEX_WAIT_PRIVATE, seen, limit_of(waiter, &storage));
    fs_engine_resume(depth);
}

static void relieve_agent(fs_waiter *waiter) {
    if (waiter->relieves_agent) return;
    waiter->relieves_agent = true;
    fs_agent_relieve();
}

static unsigned spins_allowed(void) {
    if (fs_progress_crowded()) return CROWDED_SPINS;
    return fs_progress_is_costly() ? COSTLY_SPINS : SPINS;
}

// Sleeping takes two steps, so that the caller tests its condition after the flag is raised.
static void idle(fs_waiter *waiter) {
    unsigned spins = spins_allowed();
    if (waiter->idle_polls++ < spins) {
        if (fs_engine_wanted())
            yield_core();
        else if (waiter->idle_polls > EAGER_SPINS)
            relax_core();
        return;
    }
    relieve_agent(waiter);
    uint64_t now = fs_now_ns();
    fs_progress_inspect(now);
    if (waiter->idle_polls == spins + 1) waiter->idle_since_ns = now;
    if (now - waiter->idle_since_ns < (fs_progress_crowded() ? CROWDED_YIELD_NS : YIELD_NS)) {
        yield_core();
    } else if (sleeper_chosen) {
        follow_sleeper(waiter);
    } else {
        waiter->armed = true;
        waiter->rest = fs_progress_arm(&fs_node_own_mailbox()->asleep);
    }
}

static void set_polling(bool polling) {
    atomic_store_explicit(&fs_node_own_mailbox()->polling, polling, memory_order_relaxed);
}

void fs_wait_step(fs_waiter *waiter) {
    if (FS_UNLIKELY(fs_wait_observer)) fs_wait_observer->step();
    if (waiter->polls == 0) {
        if (waiting_threads++ == 0) set_polling(true);
        fs_wait_notify(); // what this call has done so far may concern a sleeper
    }
    if (waiter->polls < POLLS_BEFORE_RELIEF) waiter->polls++;
    if (waiter->armed) sleep_on_descriptors(waiter);
    if (waiter->polls == POLLS_BEFORE_RELIEF || fs_progress_is_costly()) relieve_agent(waiter);
    if (fs_progress_poll_in_wait()) {
        waiter->idle_polls = 0;
        fs_wait_notify();
        if (fs_engine_wanted()) yield_core();
    } else {
        idle(waiter);
    }
}

void fs_wait_end(fs_waiter *waiter) {
    if (waiter->polls == 0) return;
    if (waiter->armed) disarm(waiter);
    if (--waiting_threads == 0) set_polling(false);
    if (waiter->relieves_agent) fs_agent_resume();
    if (FS_UNLIKELY(fs_wait_observer)) fs_wait_observer->end();
}

void fs_progress_give_way(void) {
    fs_progress_poll();
    fs_progress_inspect(fs_now_ns());
    fs_wait_notify();
    if (fs_progress_crowded() || fs_engine_has_company()) yield_core();
}

void fs_progress_poll_politely(void) {
    static unsigned idle_polls;
    if (fs_progress_poll()) {
        idle_polls = 0;
    } else if (++idle_polls >= spins_allowed() || fs_engine_wanted()) {
        idle_polls = 0;
        fs_progress_inspect(fs_now_ns());
        fs_wait_notify();
        yield_core();
    }
}

#include "core/wait.h"

#include "core/agent.h"
#include "core/context.h"
#include "core/node.h"
#include "core/sleepers.h"
#include "core/task.h"
#include "core/thread.h"

#include <poll.h>
#include <sched.h>

enum {
    // Idle polls before the first yield: a few microseconds' worth, or next to none when crowded.
    SPINS = 1024,
    COSTLY_SPINS = 128,
    CROWDED_SPINS = 2,
    // Whatever comes during a yield waits for its end, so a rank with its own core yields seldom.
    POLLS_PER_YIELD = 16,
    // A pause can take as long as a reply from another core, so the first of them have none.
    EAGER_SPINS = 256,
    // A wait in a side context takes the engine lock only after this many idle polls of its own.
    SIDE_SPINS = 32,
    // Relieving the agent costs two system calls, which a short wait is better off without.
    POLLS_BEFORE_RELIEF = 512,
    // Waking from sleep costs tens of microseconds, so a rank with its own core is slow to sleep.
    AWAKE_NS = 2000000,
    CROWDED_AWAKE_NS = 200000,
    // See try_yield. No scheduler's time slice is shorter than the first.
    SLOW_YIELD_NS = 700000,
    RELAPSE_NS = 10000000,
    SHORTEST_PAUSE_NS = 2000000,
    LONGEST_PAUSE_NS = 512000000,
    // There the taker is usually a rank of this job, which computes only for a while.
    LONGEST_CROWDED_PAUSE_NS = 8000000,
};

const fs_observer *fs_wait_observer;
uint64_t fs_waits_ended;
unsigned fs_waiting_threads;

// The wait in which this thread runs tasks, or NULL.
static _Thread_local fs_waiter *interruptible;

static void yield_core(void) {
    unsigned depth = fs_engine_suspend();
    sched_yield();
    fs_engine_resume(depth);
}

// A yield is cheap if nobody wants the core, or if its taker soon waits too. But a thread that
// computes keeps it for a whole time slice, and no event brings it back early. So a slow yield
// stops further ones for a while, and for longer each time that they resume to no better luck.
static struct { uint64_t resume_ns, pause_ns; } yields;

static bool try_yield(uint64_t now_ns) {
    if (now_ns < yields.resume_ns) return false;
    yield_core();
    uint64_t back_ns = fs_now_ns();
    if (back_ns - now_ns < SLOW_YIELD_NS || back_ns < yields.resume_ns) return true;
    bool is_relapse = now_ns - yields.resume_ns < RELAPSE_NS;
    uint64_t longest_ns = fs_progress_crowded() ? LONGEST_CROWDED_PAUSE_NS : LONGEST_PAUSE_NS;
    yields.pause_ns = is_relapse ? FS_MIN(4 * yields.pause_ns, longest_ns) : SHORTEST_PAUSE_NS;
    yields.resume_ns = back_ns + yields.pause_ns;
    return true;
}

// Returns whether a wait that has been idle this long stays awake. A rank that may not yield keeps
// its core if that is its own, and otherwise sleeps at once.
static bool stay_awake(const fs_waiter *waiter, uint64_t now_ns) {
    uint64_t idle_ns = now_ns - waiter->idle_since_ns;
    if (fs_progress_crowded())
        return !waiter->deadline_ns && idle_ns < CROWDED_AWAKE_NS && try_yield(now_ns);
    if (idle_ns >= AWAKE_NS) return false;
    if (fs_engine_wanted())
        yield_core();
    else if (waiter->idle_polls % POLLS_PER_YIELD != 0 || !try_yield(now_ns))
        fs_relax_core();
    return true;
}

static void disarm(fs_waiter *waiter) {
    waiter->armed = false;
    atomic_store_explicit(&fs_node_own_mailbox()->asleep, false, memory_order_relaxed);
}

static const struct timespec *time_left(uint64_t deadline_ns, struct timespec *storage) {
    enum { NS_PER_S = 1000000000 };
    uint64_t now_ns = fs_now_ns(), left_ns = deadline_ns > now_ns ? deadline_ns - now_ns : 0;
    *storage = (struct timespec){(time_t)(left_ns / NS_PER_S), (long)(left_ns % NS_PER_S)};
    return storage;
}

static const struct timespec *limit_of(const fs_waiter *waiter, struct timespec *storage) {
    static const struct timespec until_inspection = {.tv_sec = FS_INSPECTION_INTERVAL_S};
    fs_rest rest = waiter->unannounced ? FS_MAX(waiter->rest, FS_REST_NAP) : waiter->rest;
    if (rest == FS_REST_SLEEP)
        return waiter->deadline_ns ? time_left(waiter->deadline_ns, storage) : &until_inspection;
    return fs_rest_limit(rest, fs_now_ns() - waiter->idle_since_ns, storage);
}

static void sleep_on_descriptors(fs_waiter *waiter) {
    struct pollfd descriptors[] = {{fs_progress_descriptor(), POLLIN, 0},
                                   {fs_sleepers_begin_leading(), POLLIN, 0}};
    struct timespec storage;
    unsigned depth = fs_engine_suspend();
    int ready = ppoll(descriptors, FS_LENGTH(descriptors), limit_of(waiter, &storage), NULL);
    fs_engine_resume(depth);
    fs_sleepers_end_leading();
    disarm(waiter);
    if (descriptors[0].revents) fs_node_silence(fs_node_doorbell());
    if (ready > 0) waiter->idle_polls = 0;
    fs_sleepers_wake(); // the doorbell may have rung for a follower
}

static void follow_sleeper(fs_waiter *waiter) {
    unsigned seen = fs_sleepers_add_follower();
    struct timespec storage;
    waiter->rest = FS_REST_SLEEP; // the sources are the sleeper's concern
    unsigned depth = fs_engine_suspend();
    fs_sleepers_follow(seen, limit_of(waiter, &storage));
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
            fs_relax_core();
        return;
    }
    relieve_agent(waiter);
    uint64_t now = fs_now_ns();
    fs_progress_inspect(now);
    if (waiter->idle_polls == spins + 1) waiter->idle_since_ns = now;
    if (stay_awake(waiter, now)) return;
    if (fs_sleepers_have_leader()) {
        follow_sleeper(waiter);
    } else {
        waiter->armed = true;
        waiter->rest = fs_progress_arm(&fs_node_own_mailbox()->asleep);
    }
}

static void set_polling(bool polling) {
    atomic_store_explicit(&fs_node_own_mailbox()->presence, polling ? FS_POLLING : FS_ABSENT,
                          memory_order_relaxed);
}

// Returns whether there was any work.
static bool make_progress(fs_waiter *waiter) {
    bool worked = fs_progress_poll_in_wait();
    if (FS_LIKELY(!fs_tasks_are_ready()) || fs_thread_is_ours()) return worked;
    interruptible = waiter;
    fs_tasks_run();
    interruptible = NULL;
    return true;
}

static _Thread_local fs_wait_subject observed_subject;

fs_wait_subject fs_wait_observed_subject(void) { return observed_subject; }

static void step_in_engine(fs_waiter *waiter) {
    if (FS_UNLIKELY(fs_wait_observer)) {
        observed_subject = waiter->subject;
        fs_wait_observer->step();
    }
    if (waiter->polls == 0) {
        if (fs_waiting_threads++ == 0) set_polling(true);
        fs_sleepers_wake(); // what this call has done so far may concern a sleeper
    }
    if (waiter->polls < POLLS_BEFORE_RELIEF) waiter->polls++;
    if (waiter->armed) sleep_on_descriptors(waiter);
    if (waiter->polls == POLLS_BEFORE_RELIEF || fs_progress_is_costly()) relieve_agent(waiter);
    if (make_progress(waiter)) {
        waiter->idle_polls = 0;
        fs_sleepers_wake();
        if (fs_engine_wanted()) yield_core();
    } else {
        idle(waiter);
    }
}

static void end_in_engine(fs_waiter *waiter) {
    fs_waits_ended++;
    if (waiter->armed) disarm(waiter);
    if (--fs_waiting_threads == 0) set_polling(false);
    if (waiter->relieves_agent) fs_agent_resume();
    if (FS_UNLIKELY(fs_wait_observer)) fs_wait_observer->end();
}

// The condition belongs to the side context, and changes without the engine's knowledge. So a sleep
// is only a nap, and needs no test of the condition between its two steps.
static void visit_engine(fs_waiter *waiter, void (*action)(fs_waiter *)) {
    fs_suspension side = fs_context_suspend();
    fs_engine_enter();
    waiter->unannounced = true;
    action(waiter);
    if (waiter->armed) sleep_on_descriptors(waiter);
    fs_engine_suspend();
    fs_context_resume(side);
}

void fs_wait_step(fs_waiter *waiter) {
    if (FS_LIKELY(!fs_context_thread.side))
        step_in_engine(waiter);
    else if (fs_context_poll(fs_context_thread.side))
        waiter->idle_polls = 0;
    else if (waiter->side_polls++ >= SIDE_SPINS)
        visit_engine(waiter, step_in_engine);
}

void fs_wait_end(fs_waiter *waiter) {
    if (waiter->polls == 0) return;
    FS_LIKELY(!fs_context_thread.side) ? end_in_engine(waiter)
                                       : visit_engine(waiter, end_in_engine);
}

void fs_wait_interrupt(void) {
    fs_waiter *waiter = interruptible;
    if (!waiter) return;
    interruptible = NULL;
    fs_wait_end(waiter);
    *waiter = (fs_waiter){waiter->unannounced, waiter->deadline_ns, waiter->subject};
}

void fs_wait_until_time(uint64_t deadline_ns) {
    fs_waiter waiter = {.deadline_ns = deadline_ns};
    while (fs_now_ns() < deadline_ns) fs_wait_step(&waiter);
    fs_wait_end(&waiter);
}

// For a caller that spins, and so cannot sleep in place of a yield.
static void pause_in_users_loop(bool may_share_core) {
    uint64_t now_ns = fs_now_ns();
    fs_progress_inspect(now_ns);
    fs_sleepers_wake();
    if (fs_progress_crowded() || fs_engine_wanted())
        yield_core();
    else if (may_share_core)
        try_yield(now_ns);
}

void fs_wait_give_way(void) {
    fs_progress_poll();
    pause_in_users_loop(fs_engine_may_have_other_threads());
}

void fs_wait_poll_politely(void) {
    static unsigned idle_polls;
    if (fs_progress_poll()) {
        idle_polls = 0;
    } else if (++idle_polls >= spins_allowed() || fs_engine_wanted()) {
        idle_polls = 0;
        pause_in_users_loop(true);
    }
}

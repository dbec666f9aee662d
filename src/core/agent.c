#include "core/agent.h"

#include "core/error.h"
#include "core/node.h"
#include "core/progress.h"
#include "core/thread.h"

#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <sys/epoll.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <unistd.h>

// Handing the sources over and back costs two system calls, and a waking for each request that
// comes in between. So after a short absence from MPI the agent expects another: it stands by, and
// takes over only when a tick or two pass with no wait ending. The waits keep putting its timer
// off, which costs them far less than being preempted by an agent that looks for itself.
enum { SHORT_ABSENCE_NS = 50000, TICK_NS = 500000 };

// Being woken costs the computing thread more than a short spin does. So when a summons comes soon
// after the last, the agent expects another, and waits for it awake.
enum { SOON_NS = 60000, LINGER_NS = 20000 };

enum { WATCH_NS = 250000000, BUSY_WATCH_NS = 4000000 };

static struct {
    pthread_t thread;
    bool started, stopping;
    unsigned needs, relieving_threads;
    bool is_standing_by, was_soon_relieved;
    uint64_t resumed_ns, timer_set_ns;
    int gate;  // an epoll set that holds the sources' descriptor, enabled only while on duty
    int bell;  // wakes the agent through a closed gate, for a summons or from this rank
    int timer; // so does this, to end its standing by
    bool (*serve_summons)(void);
    bool (*is_watch_busy)(void); // NULL unless it keeps watch
} agent;

static bool on_duty(void) {
    return agent.needs > 0 && agent.relieving_threads == 0 && !agent.is_standing_by;
}

static void set_gate(int operation, uint32_t events) {
    epoll_ctl(agent.gate, operation, fs_progress_descriptor(),
              &(struct epoll_event){.events = events});
}

static fs_rest arm(void) { return fs_progress_arm(&fs_node_own_mailbox()->agent_asleep); }

static void go_on_duty(void) {
    set_gate(EPOLL_CTL_MOD, EPOLLIN);
    if (arm() != FS_REST_SLEEP) fs_node_wake_own_agent();
}

static void go_off_duty(void) {
    atomic_store_explicit(&fs_node_own_mailbox()->agent_asleep, false, memory_order_relaxed);
    set_gate(EPOLL_CTL_MOD, 0);
}

// The agent shares its core with a thread that computes. Asking for a short time slice lets it
// preempt that thread at once on Linux 6.12 and later; earlier kernels ignore the request.
static void ask_for_prompt_wakeups(void) {
    struct { // struct sched_attr, whose kernel header clashes with the C library's
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t runtime_ns, deadline_ns, period_ns;
    } attributes = {0};
    if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0) return;
    attributes.runtime_ns = 100000;
    syscall(SYS_sched_setattr, 0, &attributes, 0);
}

// Returns how long the agent may then sleep.
static fs_rest serve(uint64_t *last_work_ns) {
    if (!on_duty()) return FS_REST_SLEEP;
    fs_node_silence(fs_node_doorbell());
    if (fs_progress_poll_sources()) *last_work_ns = fs_now_ns();
    return arm();
}

// Returns how long the agent may then sleep, or NULL if it keeps no watch. While it is needed,
// events wake it instead.
static const struct timespec *look_around(void) {
    static const struct timespec quiet = {.tv_nsec = WATCH_NS}, busy = {.tv_nsec = BUSY_WATCH_NS};
    if (!agent.is_watch_busy || agent.needs > 0) return NULL;
    if (agent.relieving_threads > 0) return &quiet;
    return fs_progress_poll_sources() || agent.is_watch_busy() ? &busy : &quiet;
}

static _Atomic fs_agent_state *state(void) { return &fs_node_own_mailbox()->agent; }

static bool is_summoned(void) {
    return atomic_load_explicit(state(), memory_order_relaxed) == FS_AGENT_SUMMONED;
}

// Returns whether the program has not waited in MPI since the summons before this one.
static bool answer_summons(void) {
    atomic_exchange_explicit(state(), FS_AGENT_AWAKE, memory_order_acquire);
    fs_presence before = FS_ABSENT;
    atomic_compare_exchange_strong_explicit(&fs_node_own_mailbox()->presence, &before, FS_COMPUTING,
                                            memory_order_relaxed, memory_order_relaxed);
    fs_engine_enter();
    if (agent.serve_summons) agent.serve_summons();
    fs_engine_leave();
    return before == FS_COMPUTING;
}

static void answer_and_linger(void) {
    static uint64_t answered_ns;
    bool is_soon = fs_now_ns() - answered_ns < SOON_NS;
    bool lingers = answer_summons() && is_soon && !fs_progress_crowded() && !fs_engine_wanted();
    answered_ns = fs_now_ns();
    while (lingers && !is_summoned() && fs_now_ns() - answered_ns < LINGER_NS) fs_relax_core();
}

static void keep_standing_by(uint64_t now_ns) {
    if (agent.is_standing_by && now_ns - agent.timer_set_ns < TICK_NS) return;
    agent.is_standing_by = true;
    agent.timer_set_ns = now_ns;
    timerfd_settime(agent.timer, 0, &(struct itimerspec){.it_value.tv_nsec = 2L * TICK_NS}, NULL);
}

// A timer that has been put off meanwhile has nothing to read.
static void end_standing_by(void) {
    fs_engine_enter();
    if (read(agent.timer, &(uint64_t){0}, sizeof(uint64_t)) > 0 && agent.is_standing_by) {
        agent.is_standing_by = false;
        if (on_duty()) go_on_duty();
    }
    fs_engine_leave();
}

// Sleeps until `limit` passes, or one of its descriptors wakes it.
static void sleep_for(const struct timespec *limit) {
    fs_agent_state seen = FS_AGENT_AWAKE;
    atomic_compare_exchange_strong_explicit(state(), &seen, FS_AGENT_RESTING, memory_order_relaxed,
                                            memory_order_relaxed);
    if (seen == FS_AGENT_SUMMONED) return;
    struct pollfd descriptors[] = {
        {agent.bell, POLLIN, 0}, {agent.timer, POLLIN, 0}, {agent.gate, POLLIN, 0}};
    ppoll(descriptors, FS_LENGTH(descriptors), limit, NULL);
    if (descriptors[0].revents) fs_node_silence(agent.bell);
    if (descriptors[1].revents) end_standing_by();
}

static void *run(FS_UNUSED void *argument) {
    ask_for_prompt_wakeups();
    uint64_t last_work_ns = fs_now_ns();
    for (;;) {
        if (is_summoned()) answer_and_linger();
        fs_engine_enter();
        bool stopping = agent.stopping;
        fs_rest rest = stopping ? FS_REST_NONE : serve(&last_work_ns);
        const struct timespec *watch = stopping ? NULL : look_around();
        fs_engine_leave();
        if (stopping) return NULL;
        if (fs_engine_wanted()) sched_yield();
        struct timespec storage;
        const struct timespec *limit = fs_rest_limit(rest, fs_now_ns() - last_work_ns, &storage);
        sleep_for(limit ? limit : watch);
    }
}

static void close_descriptors(void) {
    close(agent.gate);
    close(agent.bell);
    close(agent.timer);
}

int fs_agent_start(void) {
    if (agent.started) return MPI_SUCCESS;
    agent.gate = epoll_create1(EPOLL_CLOEXEC);
    agent.bell = fs_node_open_agent_bell();
    agent.timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
    if (agent.gate < 0 || agent.timer < 0 || agent.bell < 0 ||
        (errno = fs_thread_start(&agent.thread, "farside/agent", run)) != 0) {
        int status =
            fs_error(MPI_ERR_OTHER, "cannot start the agent thread: %m (see ulimit -n, -u)");
        close_descriptors();
        return status;
    }
    set_gate(EPOLL_CTL_ADD, 0);
    agent.started = true;
    return MPI_SUCCESS;
}

int fs_agent_need(void) {
    FS_TRY(fs_agent_start());
    if (agent.needs++ == 0 && on_duty()) go_on_duty();
    return MPI_SUCCESS;
}

void fs_agent_release(void) {
    if (agent.needs == 1 && on_duty()) go_off_duty();
    if (--agent.needs == 0 && agent.is_watch_busy) fs_node_wake_own_agent();
}

int fs_agent_put_on_call(bool (*serve_summons)(void)) {
    FS_TRY(fs_agent_start());
    if (agent.serve_summons) return MPI_SUCCESS;
    agent.serve_summons = serve_summons;
    atomic_store_explicit(state(), FS_AGENT_RESTING, memory_order_relaxed);
    return MPI_SUCCESS;
}

void fs_agent_take_off_call(void) { agent.serve_summons = NULL; }

int fs_agent_keep_watch(bool (*is_busy)(void)) {
    FS_TRY(fs_agent_start());
    agent.is_watch_busy = is_busy;
    fs_node_wake_own_agent();
    return MPI_SUCCESS;
}

void fs_agent_end_watch(void) { agent.is_watch_busy = NULL; }

void fs_agent_relieve(void) {
    if (on_duty()) go_off_duty();
    if (agent.relieving_threads++ == 0 && agent.needs > 0)
        agent.was_soon_relieved = fs_now_ns() - agent.resumed_ns < SHORT_ABSENCE_NS;
}

// Only a thread that has served the sources puts the timer off. Otherwise a long row of sends would
// keep the peers waiting.
static void resume(bool has_served) {
    agent.relieving_threads--;
    if (agent.needs == 0) return;
    agent.resumed_ns = fs_now_ns();
    if (!agent.was_soon_relieved)
        agent.is_standing_by = false;
    else if (has_served)
        keep_standing_by(agent.resumed_ns);
    if (on_duty()) go_on_duty();
}

void fs_agent_resume(void) { resume(true); }

void fs_agent_resume_after_send(void) { resume(false); }

bool fs_agent_is_caller(void) {
    return agent.started && pthread_equal(pthread_self(), agent.thread);
}

void fs_agent_attend(void) {
    if (on_duty() && !fs_agent_is_caller()) fs_node_wake_own_agent();
}

void fs_agent_finalize(void) {
    if (!agent.started) return;
    agent.stopping = true;
    fs_node_wake_own_agent();
    unsigned depth = fs_engine_suspend();
    fs_thread_join(agent.thread);
    fs_engine_resume(depth);
    close_descriptors();
    agent = (__typeof__(agent)){0};
}

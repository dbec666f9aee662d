#include "core/progress.h"

#include "core/error.h"
#include "core/node.h"
#include "core/task.h"

#include <sys/epoll.h>
#include <unistd.h>

bool fs_progress_stops_early;

static TAILQ_HEAD(, fs_source) sources = TAILQ_HEAD_INITIALIZER(sources);
static fs_source *next_to_poll; // lets a callback remove any source
static unsigned costly_sources;
static int watched = -1;
static bool is_crowded, polling;

int fs_progress_init(bool crowded) {
    is_crowded = crowded;
    watched = epoll_create1(EPOLL_CLOEXEC);
    if (watched < 0) return fs_error(MPI_ERR_OTHER, "epoll_create1: %m (see ulimit -n)");
    fs_progress_watch(fs_node_doorbell());
    return MPI_SUCCESS;
}

void fs_progress_finalize(void) {
    close(watched);
    watched = -1;
}

bool fs_progress_crowded(void) { return is_crowded; }

bool fs_progress_is_costly(void) { return costly_sources > 0; }

int fs_progress_descriptor(void) { return watched; }

void fs_progress_add(fs_source *source) {
    TAILQ_INSERT_TAIL(&sources, source, link);
    costly_sources += source->costly;
}

void fs_progress_remove(fs_source *source) {
    if (next_to_poll == source) next_to_poll = TAILQ_NEXT(source, link);
    TAILQ_REMOVE(&sources, source, link);
    costly_sources -= source->costly;
}

void fs_progress_watch(int descriptor) {
    if (epoll_ctl(watched, EPOLL_CTL_ADD, descriptor, &(struct epoll_event){.events = EPOLLIN}))
        fs_fatal("cannot watch a descriptor: %m (see fs.epoll.max_user_watches)");
}

void fs_progress_unwatch(int descriptor) { epoll_ctl(watched, EPOLL_CTL_DEL, descriptor, NULL); }

static bool poll_sources(bool is_awaited) {
    if (polling) return false; // a source has given up the engine lock in mid-poll
    polling = true;
    static bool worked;
    bool stops_early = fs_progress_stops_early = is_awaited && !worked;
    worked = false;
    for (fs_source *source = TAILQ_FIRST(&sources); source && !(worked && stops_early);
         source = next_to_poll) {
        next_to_poll = TAILQ_NEXT(source, link);
        worked |= source->poll();
    }
    polling = false;
    return worked;
}

bool fs_progress_poll(void) {
    bool worked = poll_sources(false);
    if (FS_LIKELY(!fs_tasks_are_ready())) return worked;
    fs_tasks_run();
    return true;
}

bool fs_progress_poll_in_wait(void) { return poll_sources(true); }

bool fs_progress_poll_sources(void) { return poll_sources(false); }

fs_rest fs_progress_arm(atomic_bool *asleep) {
    // With the fence in fs_node_ring: either the peer sees the flag, or we see what it stored.
    atomic_store_explicit(asleep, true, memory_order_relaxed);
    atomic_thread_fence(memory_order_seq_cst);
    bool for_agent = asleep == &fs_node_own_mailbox()->agent_asleep;
    fs_rest rest = FS_REST_SLEEP;
    for (fs_source *source = TAILQ_FIRST(&sources); source; source = next_to_poll) {
        next_to_poll = TAILQ_NEXT(source, link);
        if (!source->arm) continue;
        fs_rest allowed = source->arm();
        rest = FS_MAX(rest, allowed);
    }
    return !for_agent && fs_tasks_are_ready() ? FS_REST_NONE : rest;
}

// A peer that lowers a flag also wakes its sleeper, who then arms again.
bool fs_progress_is_armed(void) {
    const fs_mailbox *own = fs_node_own_mailbox();
    return atomic_load_explicit(&own->asleep, memory_order_relaxed) ||
           atomic_load_explicit(&own->agent_asleep, memory_order_relaxed);
}

void fs_progress_inspect(uint64_t now_ns) {
    static uint64_t due_ns;
    if (now_ns < due_ns) return;
    bool is_first = due_ns == 0; // a job that ends within a second never pays for it
    due_ns = now_ns + FS_INSPECTION_INTERVAL_S * UINT64_C(1000000000);
    if (is_first) return;
    fs_node_inspect(now_ns, due_ns);
    fs_source *source;
    TAILQ_FOREACH (source, &sources, link)
        if (source->inspect) source->inspect();
}

// Naps grow with the wait, so that they add at most an eighth to it.
const struct timespec *fs_rest_limit(fs_rest rest, uint64_t idle_ns, struct timespec *storage) {
    enum { SHORTEST_NAP_NS = 20000, LONGEST_NAP_NS = 4000000 };
    if (rest == FS_REST_SLEEP) return NULL;
    uint64_t nap_ns = FS_MIN(FS_MAX(idle_ns / 8, SHORTEST_NAP_NS), LONGEST_NAP_NS);
    *storage = (struct timespec){.tv_nsec = rest == FS_REST_NAP ? (long)nap_ns : 0};
    return storage;
}

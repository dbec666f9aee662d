// Completing operations. Only dirty peers are visited, so a flush costs what was touched.
#include "osc/fast.h"

#include "core/wait.h"
#include "osc/epoch.h"

#include <stdlib.h>

enum { SPIN_CREDIT = 4096, CROWDED_SPIN_CREDIT = 256 };

_Thread_local struct fs_osc_thread_state fs_osc_thread;

typedef struct {
    uint64_t of[FS_LINKS];
} tickets;

static bool reached(fs_osc_peer *peer, const uint64_t goal[FS_LINKS]) {
    for (fs_osc_link_kind kind = 0; kind < FS_LINKS; kind++)
        if (!fs_osc_link_reached(peer, kind, goal[kind])) return false;
    return true;
}

static uint64_t start_link(fs_osc_peer *peer, fs_osc_link_kind kind, fs_win_completion completion) {
    fs_osc_link *link = &peer->links[kind];
    uint64_t ticket = completion == FS_COMPLETE_REMOTELY ? link->last : link->last_local;
    if (fs_osc_link_reached(peer, kind, ticket)) return 0;
    fs_osc_carrier(peer->win, kind)->flush(link, ticket);
    return ticket;
}

static tickets start(fs_osc_peer *peer, fs_win_completion completion) {
    tickets goal;
    for (fs_osc_link_kind kind = 0; kind < FS_LINKS; kind++)
        goal.of[kind] = start_link(peer, kind, completion);
    return goal;
}

static int take_failure(fs_osc_peer *peer) {
    fs_osc_link *link = &peer->links[FS_LINK_MESSAGES];
    int failure = link->failure;
    link->failure = MPI_SUCCESS;
    if (failure == MPI_SUCCESS) return MPI_SUCCESS;
    return fs_error(failure, "rank %d refused an operation outside its window", peer->rank);
}

// Takes a peer off the dirty list if nothing at all is outstanding.
static void tidy(fs_osc_peer *peer) {
    for (fs_osc_link_kind kind = 0; kind < FS_LINKS; kind++)
        if (!fs_osc_link_reached(peer, kind, peer->links[kind].last)) return;
    if (peer->is_dirty) LIST_REMOVE(peer, in_dirty);
    peer->is_dirty = false;
    fs_osc_peer_allow_quick_flush(peer);
}

void fs_osc_link_drain(fs_osc_peer *peer, fs_osc_link_kind kind) {
    uint64_t ticket = start_link(peer, kind, FS_COMPLETE_REMOTELY);
    FS_WAIT_UNTIL(fs_osc_link_reached(peer, kind, ticket));
}

int fs_osc_peer_drain(fs_osc_peer *peer, fs_win_completion completion) {
    if (!peer->is_dirty) return MPI_SUCCESS;
    tickets goal = start(peer, completion);
    FS_WAIT_UNTIL(reached(peer, goal.of));
    tidy(peer);
    return take_failure(peer);
}

// The goals are kept in the peers, since the list can change whenever the wait gives up the lock.
static bool all_reached(fs_win *win, int *status) {
    for (fs_osc_peer *peer = LIST_FIRST(&win->dirty), *next; peer; peer = next) {
        next = LIST_NEXT(peer, in_dirty);
        if (!reached(peer, peer->awaited)) return false;
        if (*status == MPI_SUCCESS) *status = take_failure(peer);
        tidy(peer);
    }
    return true;
}

int fs_win_drain(fs_win *win, fs_win_completion completion) {
    fs_osc_peer *peer;
    LIST_FOREACH (peer, &win->dirty, in_dirty) {
        tickets goal = start(peer, completion);
        for (fs_osc_link_kind kind = 0; kind < FS_LINKS; kind++)
            peer->awaited[kind] = FS_MAX(peer->awaited[kind], goal.of[kind]);
    }
    fs_osc_fence();
    int status = MPI_SUCCESS;
    FS_WAIT_UNTIL(all_reached(win, &status));
    return status;
}

// The user may be spinning on a flag that a peer's request, or a peer on this core, would change.
static void pause_if_due(void) {
    if (!fs_osc_spin_is_due(fs_osc_thread.has_stored)) return;
    fs_osc_thread.spin_credit = fs_progress_crowded() ? CROWDED_SPIN_CREDIT : SPIN_CREDIT;
    fs_wait_give_way();
}

static int check_passive(const fs_win *win) {
    if (fs_win_is_passive(win)) return MPI_SUCCESS;
    return fs_error(MPI_ERR_RMA_SYNC, "no passive-target epoch is open: the window is not locked");
}

static int check_locked(fs_win *win, int rank) {
    FS_TRY(check_passive(win));
    if (win->locked_all || fs_osc_peer_at(win, rank)->is_locked) return MPI_SUCCESS;
    return fs_error(MPI_ERR_RMA_SYNC, "target rank %d is not locked", rank);
}

int fs_win_flush(fs_win *win, int rank, fs_win_completion completion) {
    FS_TRY(check_locked(win, rank));
    int status = fs_osc_peer_drain(fs_osc_peer_at(win, rank), completion);
    pause_if_due();
    fs_osc_fence();
    return status;
}

int fs_win_flush_all(fs_win *win, fs_win_completion completion) {
    FS_TRY(check_passive(win));
    pause_if_due();
    return fs_win_drain(win, completion);
}

// The user's own stores count here, so the fence is unconditional.
void fs_win_sync(void) {
    pause_if_due();
    atomic_thread_fence(memory_order_seq_cst);
}

typedef struct {
    fs_request base;
    fs_win *win;
    fs_osc_peer *peer; // goes when the window is freed, which completes everything
    tickets goal;
} tracker;

static bool test_tracker(fs_request *request) {
    const tracker *tracked = FS_CONTAINER(request, tracker, base);
    return !tracked->win->comm || reached(tracked->peer, tracked->goal.of);
}

static void destroy_tracker(fs_request *request) {
    tracker *tracked = FS_CONTAINER(request, tracker, base);
    fs_win_release(tracked->win);
    free(tracked);
}

int fs_win_issue_tracked(fs_win *win, int rank, ptrdiff_t displacement, fs_osc_operation *operation,
                         fs_request **out) {
    static const fs_request_kind kind = {.test = test_tracker, .destroy = destroy_tracker};
    FS_TRY(check_locked(win, rank));
    FS_TRY(fs_osc_issue(win, rank, displacement, operation));
    pause_if_due();
    fs_osc_peer *peer = fs_osc_peer_at(win, rank);
    if (!peer->is_dirty) {
        *out = fs_request_finished();
        return MPI_SUCCESS;
    }
    tracker *tracked = fs_allocate(sizeof *tracked);
    fs_request_init(&tracked->base, &kind);
    tracked->win = win;
    tracked->peer = peer;
    tracked->goal = start(tracked->peer, FS_COMPLETE_LOCALLY);
    win->references++;
    *out = &tracked->base;
    return MPI_SUCCESS;
}

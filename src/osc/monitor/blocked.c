// A wait for messages says what it is for. That of a window's call is worked out from the window's
// state, so that none of the engine's many waits has to say.
#include "osc/monitor/blocked.h"

#include "core/wait.h"
#include "osc/endpoint/endpoint.h"
#include "osc/sync/gate.h"
#include "osc/sync/lock_protocol.h"
#include "osc/window/window.h"

static uint64_t lock_state(const fs_control_block *control) {
    return atomic_load_explicit(&control->sync.lock.words[FS_RWLOCK_STATE], memory_order_relaxed);
}

static int world_rank(const fs_win *win, int rank) {
    return fs_group_world_rank(win->comm->group, rank);
}

fs_lock_holders fs_win_lock_holders(fs_win *win, int rank) {
    int node_rank = fs_group_rank_of(win->node_comm->group, world_rank(win, rank));
    if (node_rank == MPI_UNDEFINED || win->endpoints.capabilities.has_atomics)
        return (fs_lock_holders){.writer = -1}; // a NIC signs nothing
    const fs_control_block *control = fs_win_control_block(win, node_rank);
    uint64_t state = lock_state(control);
    int writer = atomic_load_explicit(&control->sync.last_writer, memory_order_relaxed) - 1;
    return (fs_lock_holders){
        state & FS_WRITERS ? writer : -1, (int)(state & FS_READERS),
        fs_gate_is_on_one_node(win) ? fs_gate_count_on_node(win, FS_GATE_LOCK_ALL) : 0};
}

static bool has_outstanding(fs_osc_peer *peer, fs_route route) {
    fs_osc_link *link = fs_peer_link(peer, route);
    return !fs_link_has_reached(link, link->last);
}

// A lock's request may travel ahead of the operations, which then wait for it at the target.
static bool may_await_grant(fs_osc_peer *peer) {
    const fs_peer_sync *epoch = &peer->sync;
    return has_outstanding(peer, FS_ROUTE_MESSAGES) && epoch->protocol &&
           epoch->protocol->is_granted_later && (epoch->is_locked || peer->win->sync.locked_all);
}

static fs_awaited lock_of(const fs_osc_peer *peer, bool may_be_held) {
    return (fs_awaited){FS_AWAIT_LOCK, peer->job_rank, .win = peer->win,
                        .is_exclusive = peer->sync.is_locked && peer->sync.wants_exclusive,
                        .may_be_held = may_be_held};
}

static void list_target(fs_osc_peer *peer, fs_sync kind, fs_awaited_list *list) {
    fs_win *win = peer->win;
    const fs_peer_sync *epoch = &peer->sync;
    if (epoch->needs_post && (epoch->is_opening || kind == FS_SYNC_COMPLETE))
        fs_awaited_add(list, (fs_awaited){FS_AWAIT_POST, peer->job_rank, .win = win});
    else if ((kind == FS_SYNC_LOCK && epoch->is_locked && !epoch->is_open) ||
             (epoch->is_opening && win->sync.locked_all))
        fs_awaited_add(list, lock_of(peer, false));
    else if (has_outstanding(peer, FS_ROUTE_MESSAGES) || has_outstanding(peer, FS_ROUTE_UNMAPPED) ||
             has_outstanding(peer, FS_ROUTE_NETWORK))
        fs_awaited_add(list, (fs_awaited){FS_AWAIT_OPERATIONS, peer->job_rank, .win = win});
}

// On one node, MPI_Win_lock_all waits for every exclusive lock.
static void list_writers(fs_win *win, fs_awaited_list *list) {
    for (int rank = 0; rank < win->size; rank++)
        if (lock_state(fs_win_control_block(win, rank)) & FS_WRITERS)
            fs_awaited_add(list, (fs_awaited){FS_AWAIT_LOCK, world_rank(win, rank), .win = win});
}

// Completions are only counted, so which origins are missing is known only if that is all of them.
static void list_origins(fs_win *win, fs_awaited_list *list) {
    const fs_group *origins = win->sync.origins;
    uint64_t done = atomic_load_explicit(&win->control->sync.completions, memory_order_relaxed);
    int missing = (int)(win->sync.completions_due - (int64_t)done);
    if (missing <= 0) return;
    fs_awaited_add(
        list, (fs_awaited){FS_AWAIT_COMPLETE,
                           origins->size == 1 ? fs_group_world_rank(origins, 0) : MPI_ANY_SOURCE,
                           .win = win, .origins = origins, .count = missing});
}

static void list_from_state(fs_win *win, fs_sync kind, fs_awaited_list *list) {
    if (kind == FS_SYNC_WAIT) {
        list_origins(win, list);
    } else if (kind == FS_SYNC_NOTIFY_WAIT) {
        fs_awaited_add(list, (fs_awaited){FS_AWAIT_NOTICE, MPI_ANY_SOURCE, .win = win});
    } else if (kind == FS_SYNC_LOCK && win->sync.gate.waiters > 0) {
        fs_awaited_add(list, (fs_awaited){FS_AWAIT_GATE, MPI_ANY_SOURCE, .win = win,
                                          .is_exclusive = !win->sync.locked_all});
    } else if (kind == FS_SYNC_LOCK && win->sync.locked_all && fs_gate_is_on_one_node(win)) {
        list_writers(win, list);
    } else {
        fs_osc_peer *peer;
        LIST_FOREACH (peer, &win->peers, in_all) list_target(peer, kind, list);
    }
}

// Adds what the layers below cannot know. A window has the name of its communicator's context.
static void refine(fs_awaited *item) {
    if (item->kind == FS_AWAIT_COLLECTIVE) item->win = fs_win_named(item->context);
    if (item->kind != FS_AWAIT_OPERATIONS) return;
    fs_osc_peer *peer = fs_peer_at(item->win, fs_group_rank_of(item->win->comm->group, item->peer));
    if (!may_await_grant(peer)) return;
    int request = item->request;
    *item = lock_of(peer, true);
    item->request = request;
}

void fs_osc_list_causes(fs_sync kind, fs_win *win, fs_awaited_list *list) {
    fs_wait_subject subject = fs_wait_observed_subject();
    if (subject.list)
        subject.list(subject.object, list);
    else if (win)
        list_from_state(win, kind, list);
    for (size_t i = 0; i < list->count; i++) refine(&list->items[i]);
}

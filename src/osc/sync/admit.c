// A peer's first use in an epoch.
#include "osc/sync/sync.h"

#include "core/wait.h"
#include "osc/endpoint/endpoint.h"
#include "osc/sync/epoch.h"
#include "osc/sync/gate.h"
#include "osc/sync/lock_protocol.h"
#include "osc/window/window.h"

static int refuse(const fs_osc_peer *peer) {
    const char *other = fs_win_access_epoch(peer->win, true);
    if (!other)
        return fs_error(MPI_ERR_RMA_SYNC, "no access epoch is open on target rank %d", peer->rank);
    return fs_error(MPI_ERR_RMA_SYNC, "the epoch begun by %s does not include target rank %d",
                    other, peer->rank);
}

// On one node, MPI_Win_lock_all has all that it needs.
static int join_lock_all(fs_osc_peer *peer) {
    if (!peer->win->sync.lock_all_takes_locks || fs_gate_is_on_one_node(peer->win))
        return MPI_SUCCESS;
    if (!peer->sync.protocol) fs_peer_choose_lock_protocol(peer);
    FS_TRY(peer->sync.protocol->acquire(peer, false));
    peer->sync.hold = FS_HOLD_SHARED;
    return MPI_SUCCESS;
}

static int enter_epoch(fs_osc_peer *peer) {
    fs_win_sync *epochs = &peer->win->sync;
    if (!epochs->locked_all && !peer->sync.is_started && epochs->fence == FS_FENCE_NONE)
        return refuse(peer);
    FS_TRY(fs_peer_learn(peer));
    if (epochs->locked_all) return join_lock_all(peer);
    if (peer->sync.is_started)
        fs_peer_await_post(peer);
    else
        epochs->fence = FS_FENCE_ACTIVE;
    // With a third rank, news of a fence could reach the target by way of that rank.
    fs_peer_expect_final_message(peer, !peer->is_local &&
                                           (peer->sync.is_started || peer->win->size == 2));
    return MPI_SUCCESS;
}

int fs_peer_open(fs_osc_peer *peer) {
    FS_WAIT_TO_TAKE(!peer->sync.is_opening); // by another thread
    if (peer->sync.is_open) return MPI_SUCCESS;
    peer->sync.is_opening = true;
    int status = enter_epoch(peer);
    peer->sync.is_opening = false;
    if (status == MPI_SUCCESS) fs_peer_list_as_open(peer);
    return status;
}

// Another thread may end the epoch meanwhile, since MPI_Win_shared_query is no part of it.
static int admit_to_lock_all(fs_osc_peer *peer) {
    peer->win->sync.queries_in_progress++;
    int status = fs_peer_admit(peer);
    peer->win->sync.queries_in_progress--;
    return status;
}

// From now on MPI_Win_lock_all locks the peer at once, and no lock on it returns before its grant.
int fs_peer_admit_directly(fs_osc_peer *peer) {
    fs_win *win = peer->win;
    if (peer->sync.is_queried || peer->rank == win->rank) return MPI_SUCCESS;
    peer->sync.is_queried = true;
    SLIST_INSERT_HEAD(&win->sync.queried, peer, sync.in_queried);
    fs_peer_choose_lock_protocol(peer);
    if (win->sync.admits_queried) FS_TRY(admit_to_lock_all(peer));
    return fs_link_complete(fs_peer_link(peer, FS_ROUTE_MESSAGES));
}

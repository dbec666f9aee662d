// Which epochs may coexist, which peers they open to access, and the fence.
#include "osc/epoch.h"

#include "core/wait.h"
#include "osc/fast.h"
#include "osc/pt2pt/pt2pt.h"

static int refuse_epoch(const char *begun_by) {
    return fs_error(MPI_ERR_RMA_SYNC, "an epoch begun by %s is still open", begun_by);
}

int fs_win_leave_fence(fs_win *win) {
    if (win->fence == FS_FENCE_ACTIVE) return refuse_epoch("MPI_Win_fence");
    win->fence = FS_FENCE_NONE;
    return MPI_SUCCESS;
}

int fs_win_begin_access(fs_win *win, bool by_lock) {
    const char *open = fs_win_access_epoch(win, !by_lock);
    return open ? refuse_epoch(open) : fs_win_leave_fence(win);
}

// Operations that a last fence would have completed are completed by freeing the window.
int fs_win_check_idle(const fs_win *win) {
    const char *open = win->posted ? "MPI_Win_post" : fs_win_access_epoch(win, true);
    return open ? refuse_epoch(open) : MPI_SUCCESS;
}

void fs_win_close_peers(fs_win *win) {
    fs_osc_peer *peer;
    LIST_FOREACH (peer, &win->open, in_open) fs_osc_peer_close(peer);
    LIST_INIT(&win->open);
}

static int enter_epoch(fs_osc_peer *peer) {
    fs_win *win = peer->win;
    if (!win->locked_all && !peer->is_started && win->fence == FS_FENCE_NONE) {
        const char *other = fs_win_access_epoch(win, true);
        if (!other)
            return fs_error(MPI_ERR_RMA_SYNC, "no access epoch is open on target rank %d",
                            peer->rank);
        return fs_error(MPI_ERR_RMA_SYNC, "the epoch begun by %s does not include target rank %d",
                        other, peer->rank);
    }
    FS_TRY(fs_osc_peer_learn(peer));
    if (win->locked_all) return fs_osc_peer_join_lock_all(peer);
    if (peer->is_started) fs_osc_peer_await_post(peer);
    return MPI_SUCCESS;
}

int fs_osc_peer_open(fs_osc_peer *peer) {
    FS_WAIT_UNTIL(!peer->is_opening); // by another thread
    if (peer->is_open) return MPI_SUCCESS;
    peer->is_opening = true;
    int status = enter_epoch(peer);
    peer->is_opening = false;
    if (status != MPI_SUCCESS) return status;
    LIST_INSERT_HEAD(&peer->win->open, peer, in_open);
    fs_osc_peer_publish(peer);
    return MPI_SUCCESS;
}

// If a window has two ranks, on different nodes, the barrier's message follows the operations down
// one stream, and the next epoch's follow that. A third rank, or a NIC, could overtake them.
static void let_barrier_complete_puts(fs_win *win) {
    if (win->size != 2 || win->component != &fs_osc_pt2pt) return;
    fs_osc_peer *other = fs_osc_peer_at(win, 1 - win->rank);
    if (other->owner < 0) fs_osc_pt2pt_waive_reply(&other->links[FS_LINK_MESSAGES]);
}

// MPI_MODE_NOPRECEDE keeps the barrier: nobody may start on a window that its owner still uses.
int fs_win_fence(fs_win *win, int assertions) {
    FS_TRY(fs_check_assertions(assertions, MPI_MODE_NOSTORE | MPI_MODE_NOPUT | MPI_MODE_NOPRECEDE |
                                               MPI_MODE_NOSUCCEED | MPI_MODE_NOCHECK));
    FS_TRY(fs_win_check_idle(win));
    fs_win_close_peers(win);
    win->fence = assertions & MPI_MODE_NOSUCCEED ? FS_FENCE_NONE : FS_FENCE_TENTATIVE;
    let_barrier_complete_puts(win);
    return fs_win_quiesce(win);
}

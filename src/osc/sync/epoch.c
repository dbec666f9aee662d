#include "osc/sync/epoch.h"

#include "osc/endpoint/endpoint.h"

int fs_refuse_epoch(const char *begun_by) {
    return fs_error(MPI_ERR_RMA_SYNC, "an epoch begun by %s is still open", begun_by);
}

int fs_win_leave_fence(fs_win *win) {
    if (win->sync.fence == FS_FENCE_ACTIVE) return fs_refuse_epoch("MPI_Win_fence");
    win->sync.fence = FS_FENCE_NONE;
    return MPI_SUCCESS;
}

int fs_win_begin_access(fs_win *win, bool by_lock) {
    const char *open = fs_win_access_epoch(win, !by_lock);
    return open ? fs_refuse_epoch(open) : fs_win_leave_fence(win);
}

void fs_win_close_peers(fs_win *win) {
    fs_osc_peer *peer;
    LIST_FOREACH (peer, &win->sync.open, sync.in_open) {
        fs_peer_close(peer);
        fs_peer_expect_final_message(peer, false);
    }
    LIST_INIT(&win->sync.open);
}

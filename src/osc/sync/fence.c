#include "osc/sync/sync.h"

#include "comm/coll.h"
#include "osc/access/mapped.h"
#include "osc/components.h"
#include "osc/sync/epoch.h"
#include "osc/window/window.h"

// Operations that a last fence would have completed are completed by freeing the window.
int fs_win_check_idle(const fs_win *win) {
    const char *open = win->sync.posted ? "MPI_Win_post" : fs_win_access_epoch(win, true);
    return open ? fs_refuse_epoch(open) : MPI_SUCCESS;
}

int fs_win_quiesce(fs_win *win) {
    int status = fs_win_complete_operations(win, FS_COMPLETE_REMOTELY);
    fs_osc_complete_mapped();
    return fs_first_failure(fs_coll_barrier(win->comm), status);
}

// If a window has two ranks, on different nodes, and only messages between them, then the barrier's
// message follows the operations down one stream, and the next epoch's operations follow that. A
// third rank, or a NIC, could overtake them.
static void let_barrier_complete_puts(fs_win *win) {
    if (win->size != 2 || win->node_comm->size != 1 || win->endpoints.capabilities.uses_keys)
        return;
    fs_osc_by_message->waive_reply(fs_peer_link(fs_peer_at(win, 1 - win->rank), FS_ROUTE_MESSAGES));
}

// MPI_MODE_NOPRECEDE keeps the barrier: nobody may start on a window that its owner still uses.
int fs_win_fence(fs_win *win, int assertions) {
    FS_TRY(fs_check_assertions(assertions, MPI_MODE_NOSTORE | MPI_MODE_NOPUT | MPI_MODE_NOPRECEDE |
                                               MPI_MODE_NOSUCCEED | MPI_MODE_NOCHECK));
    FS_TRY(fs_win_check_idle(win));
    fs_win_close_peers(win);
    win->sync.fence = assertions & MPI_MODE_NOSUCCEED ? FS_FENCE_NONE : FS_FENCE_TENTATIVE;
    let_barrier_complete_puts(win);
    return fs_win_quiesce(win);
}

#include "osc/sync/sync.h"

#include "comm/coll.h"
#include "osc/access/mapped.h"
#include "osc/components.h"
#include "osc/hostile/hostile.h"
#include "osc/sync/epoch.h"
#include "osc/window/window.h"

// Operations that a last fence would have completed are completed by freeing the window.
int fs_win_check_idle(const fs_win *win) {
    const char *open = win->sync.posted ? "MPI_Win_post" : fs_win_access_epoch(win, true);
    return open ? fs_refuse_epoch(open) : MPI_SUCCESS;
}

int fs_win_quiesce(fs_win *win) {
    int status = fs_win_issue_delayed(win, FS_COMPLETE_REMOTELY);
    status = fs_first_failure(status, fs_win_complete_operations(win, FS_COMPLETE_REMOTELY));
    fs_osc_complete_mapped();
    return fs_first_failure(fs_coll_barrier(win->comm), status);
}

// If a window has two ranks, on different nodes, and only messages between them, then the barrier's
// message follows the operations down one stream, and the next epoch's operations follow that and
// the replies. A third rank, or a NIC, could overtake them. So could operations by key, but where
// those need the target's CPU too, they lose little by going as messages. Returns the peer, or
// NULL.
static fs_osc_peer *peer_ordered_by_barrier(fs_win *win) {
    const fs_osc_capabilities *network = &win->endpoints.capabilities;
    if (win->size != 2 || win->node_comm->size != 1 ||
        (network->uses_keys && (!network->needs_target_cpu || network->has_atomics)))
        return NULL;
    fs_osc_peer *peer = fs_peer_at(win, 1 - win->rank);
    return fs_osc_by_message->is_served_on_arrival(fs_peer_link(peer, FS_ROUTE_MESSAGES)) ? peer
                                                                                          : NULL;
}

// The peer's next operations by key could overtake its replies, so those come first. Ours could
// overtake the messages that are left unconfirmed, and so wait until a later one is confirmed.
static int keep_keys_behind_messages(fs_osc_peer *peer) {
    fs_osc_link *messages = fs_peer_link(peer, FS_ROUTE_MESSAGES);
    int status = fs_peer_complete(peer, FS_COMPLETE_LOCALLY);
    status = fs_first_failure(status, fs_peer_await_other_routes(peer));
    if (!fs_link_has_reached(messages, messages->last)) fs_peer_hold_keys(peer, messages->last + 1);
    return status;
}

static int quiesce_by_barrier(fs_win *win, fs_osc_peer *peer) {
    int status = fs_peer_complete(fs_peer_at(win, win->rank), FS_COMPLETE_REMOTELY);
    if (win->endpoints.capabilities.uses_keys)
        status = fs_first_failure(status, keep_keys_behind_messages(peer));
    fs_osc_complete_mapped();
    status = fs_first_failure(fs_coll_barrier(win->comm), status);
    status = fs_first_failure(status, fs_win_complete_operations(win, FS_COMPLETE_LOCALLY));
    fs_osc_by_message->waive_reply(fs_peer_link(peer, FS_ROUTE_MESSAGES));
    return fs_first_failure(status, fs_win_complete_operations(win, FS_COMPLETE_REMOTELY));
}

// MPI_MODE_NOPRECEDE keeps the barrier: nobody may start on a window that its owner still uses.
int fs_win_fence(fs_win *win, int assertions) {
    FS_TRY(fs_check_assertions(assertions, MPI_MODE_NOSTORE | MPI_MODE_NOPUT | MPI_MODE_NOPRECEDE |
                                               MPI_MODE_NOSUCCEED | MPI_MODE_NOCHECK));
    FS_TRY(fs_win_check_idle(win));
    fs_win_close_peers(win);
    win->sync.fence = assertions & MPI_MODE_NOSUCCEED ? FS_FENCE_NONE : FS_FENCE_TENTATIVE;
    int status = fs_win_issue_delayed(win, FS_COMPLETE_REMOTELY); // the choice depends on those too
    fs_osc_peer *peer = peer_ordered_by_barrier(win);
    return fs_first_failure(status, peer ? quiesce_by_barrier(win, peer) : fs_win_quiesce(win));
}

// MPI_Win_lock_all. It passes the window's gate, and across nodes it then takes each target's lock
// on first use. Taking them all at once would cost every epoch a message to every rank.
#include "osc/sync/sync.h"

#include "core/wait.h"
#include "osc/access/mapped.h"
#include "osc/hostile/hostile.h"
#include "osc/sync/epoch.h"
#include "osc/sync/gate.h"
#include "osc/sync/lock.h"
#include "osc/window/window.h"

static void set_locked_all(fs_win *win, bool is_locked) {
    win->sync.locked_all = is_locked;
    fs_win_publish_passivity(win);
}

// A short epoch would spend most of its time on the slow path of each target's first operation.
// On one node, opening a peer locks nothing, so the last epoch's few are opened at once.
static void reopen_recent_peers(fs_win *win) {
    if (win->sync.recent_count > FS_RECENT_PEERS) return;
    for (size_t i = 0; i < win->sync.recent_count; i++) {
        fs_osc_peer *peer = win->sync.recent[i];
        if (!peer->sync.is_open) fs_peer_list_as_open(peer); // another thread may have been first
    }
}

// The program may now load and store their memory, which no call would announce.
static int open_direct_peers(fs_win *win) {
    win->sync.admits_queried = true;
    FS_TRY(fs_peer_admit(fs_peer_at(win, win->rank)));
    fs_osc_peer *peer;
    SLIST_FOREACH (peer, &win->sync.queried, sync.in_queried) FS_TRY(fs_peer_admit(peer));
    return MPI_SUCCESS;
}

int fs_win_lock_all(fs_win *win, int assertions) {
    FS_TRY(fs_check_assertions(assertions, MPI_MODE_NOCHECK));
    FS_TRY(fs_win_begin_access(win, false));
    set_locked_all(win, true); // before any wait, against other threads
    win->sync.lock_all_takes_locks = !(assertions & MPI_MODE_NOCHECK);
    if (win->sync.lock_all_takes_locks) {
        fs_await_earlier_lock();
        fs_gate_enter(win, FS_GATE_LOCK_ALL);
    }
    if (fs_gate_is_on_one_node(win)) {
        reopen_recent_peers(win);
        return MPI_SUCCESS;
    }
    int status = win->sync.lock_all_takes_locks ? open_direct_peers(win) : MPI_SUCCESS;
    if (status != MPI_SUCCESS) fs_win_unlock_all(win);
    return status;
}

int fs_win_unlock_all(fs_win *win) {
    fs_win_sync *epoch = &win->sync;
    if (!epoch->locked_all)
        return fs_error(MPI_ERR_RMA_SYNC, "MPI_Win_lock_all has not been called");
    epoch->admits_queried = false;
    FS_WAIT_UNTIL(epoch->queries_in_progress == 0);
    int status = fs_win_issue_delayed(win, FS_COMPLETE_REMOTELY);
    fs_osc_peer *peer;
    LIST_FOREACH (peer, &epoch->open, sync.in_open) fs_peer_release_behind_operations(peer);
    status = fs_first_failure(status, fs_win_complete_operations(win, FS_COMPLETE_REMOTELY));
    fs_fence(); // the program's own stores count too
    fs_osc_thread.has_stored = false;
    for (epoch->recent_count = 0; (peer = LIST_FIRST(&epoch->open)); epoch->recent_count++) {
        if (epoch->recent_count < FS_RECENT_PEERS) epoch->recent[epoch->recent_count] = peer;
        LIST_REMOVE(peer, sync.in_open);
        fs_peer_close(peer);
        status = fs_first_failure(status, fs_peer_release(peer));
    }
    if (epoch->lock_all_takes_locks) fs_gate_leave(win);
    set_locked_all(win, false);
    return status;
}

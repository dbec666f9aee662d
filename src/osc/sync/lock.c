// MPI_Win_lock. An exclusive lock passes the window's gate, and then takes its target's lock.
#include "osc/sync/lock.h"

#include "core/wait.h"
#include "osc/access/mapped.h"
#include "osc/hostile/hostile.h"
#include "osc/sync/epoch.h"
#include "osc/sync/gate.h"
#include "osc/sync/hold_back.h"
#include "osc/sync/lock_fast.h"
#include "osc/sync/sync.h"
#include "osc/window/window.h"

_Thread_local struct fs_last_lock fs_last_lock;

static fs_osc_link *link_of_earlier_lock(void) {
    fs_win *win = fs_win_named(fs_last_lock.window);
    fs_osc_link *link =
        win ? fs_peer_link(fs_peer_at(win, fs_last_lock.rank), FS_ROUTE_MESSAGES) : NULL;
    return link && !fs_link_has_reached(link, fs_last_lock.sequence) ? link : NULL;
}

void fs_await_earlier_lock(void) {
    if (!fs_last_lock.window) return;
    fs_osc_link *link = link_of_earlier_lock();
    if (link) link->component->flush(link, fs_last_lock.sequence);
    FS_WAIT_UNTIL(!link_of_earlier_lock());
    fs_last_lock.window = 0;
}

// Such a thread is inside the gate already. It must not be held back there, and cannot step aside.
static bool holds_exclusive_lock(const fs_win *win) {
    const fs_osc_peer *peer;
    LIST_FOREACH (peer, &win->peers, in_all)
        if (peer->sync.hold == FS_HOLD_EXCLUSIVE && peer->sync.holder == fs_lock_holder_name())
            return true;
    return false;
}

static void enter_gate(fs_win *win) {
    if (fs_gate_try_enter(win, FS_GATE_EXCLUSIVE)) return;
    if (win->sync.gate.holders > 0 && holds_exclusive_lock(win))
        fs_gate_announce(win, FS_GATE_EXCLUSIVE);
    else
        fs_gate_enter(win, FS_GATE_EXCLUSIVE);
}

// A writer that waits for its target holds nothing yet, and must not keep MPI_Win_lock_all out for
// ever: the target's readers may be waiting for that. So it steps out of the gate when its patience
// ends. If the gate has closed by the time it gets the lock, it starts again with twice the
// patience.
static void acquire_on_one_node(fs_osc_peer *peer) {
    fs_win *win = peer->win;
    for (uint64_t patience_ns = FS_FIRST_HOLD_BACK_NS;; patience_ns *= 2) {
        enter_gate(win);
        fs_rwlock_attempt attempt = fs_lock_begin_by_cpu(peer->sync.cpu_lock, true);
        if (fs_lock_await_by_cpu(&attempt, fs_now_ns() + patience_ns)) return;
        bool steps_aside = !holds_exclusive_lock(win);
        if (steps_aside) fs_gate_leave(win);
        fs_lock_await_by_cpu(&attempt, UINT64_MAX);
        if (!steps_aside || fs_gate_try_enter(win, FS_GATE_EXCLUSIVE)) return;
        fs_rwlock_leave(peer->sync.cpu_lock, true);
    }
}

static int acquire(fs_osc_peer *peer, bool is_exclusive) {
    if (!is_exclusive) return peer->sync.protocol->acquire(peer, false);
    if (fs_gate_is_on_one_node(peer->win)) {
        acquire_on_one_node(peer);
        return MPI_SUCCESS;
    }
    enter_gate(peer->win);
    int status = peer->sync.protocol->acquire(peer, true);
    if (status != MPI_SUCCESS) fs_gate_leave(peer->win);
    return status;
}

static int take_lock(fs_osc_peer *peer, bool is_exclusive) {
    if (!peer->sync.protocol) fs_peer_choose_lock_protocol(peer);
    fs_await_earlier_lock();
    FS_TRY(acquire(peer, is_exclusive));
    fs_peer_note_hold(peer, is_exclusive);
    if (peer->sync.protocol->is_granted_later) {
        fs_last_lock.window = peer->win->name;
        fs_last_lock.rank = peer->rank;
        fs_last_lock.sequence = fs_peer_link(peer, FS_ROUTE_MESSAGES)->last;
        peer->sync.request_sequence = fs_last_lock.sequence;
    }
    return MPI_SUCCESS;
}

static int lock_slowly(fs_win *win, int rank, bool is_exclusive, int assertions) {
    FS_TRY(fs_check_assertions(assertions, MPI_MODE_NOCHECK));
    fs_osc_peer *peer = fs_peer_at(win, rank);
    if (peer->sync.is_locked)
        return fs_error(MPI_ERR_RMA_SYNC, "target rank %d is already locked", rank);
    FS_TRY(fs_win_begin_access(win, true));
    fs_win_set_locked(win, peer, true); // before any wait, against other threads
    peer->sync.wants_exclusive = is_exclusive;
    int status = fs_peer_learn(peer);
    if (status == MPI_SUCCESS && !(assertions & MPI_MODE_NOCHECK))
        status = take_lock(peer, is_exclusive);
    status == MPI_SUCCESS ? fs_peer_mark_open(peer) : fs_win_set_locked(win, peer, false);
    return status;
}

int fs_win_lock(fs_win *win, int rank, bool is_exclusive, int assertions) {
    if (!assertions && fs_win_try_lock(win, rank, is_exclusive)) return MPI_SUCCESS;
    return lock_slowly(win, rank, is_exclusive, assertions);
}

void fs_peer_release_behind_operations(fs_osc_peer *peer) {
    const fs_lock_protocol *protocol = peer->sync.protocol;
    if (peer->sync.hold != FS_HOLD_NONE && protocol->release_behind_operations &&
        protocol->release_behind_operations(peer, peer->sync.hold == FS_HOLD_EXCLUSIVE))
        peer->sync.hold = FS_HOLD_NONE;
}

int fs_peer_release(fs_osc_peer *peer) {
    if (peer->sync.hold == FS_HOLD_NONE) return MPI_SUCCESS;
    bool is_exclusive = peer->sync.hold == FS_HOLD_EXCLUSIVE;
    peer->sync.hold = FS_HOLD_NONE;
    return peer->sync.protocol->release(peer, is_exclusive);
}

// The program's own stores to the window go before the release too, so the fence is unconditional.
static int complete_and_release(fs_osc_peer *peer) {
    int status = fs_peer_issue_delayed(peer, FS_COMPLETE_REMOTELY);
    fs_peer_release_behind_operations(peer);
    status = fs_first_failure(status, fs_peer_complete(peer, FS_COMPLETE_REMOTELY));
    fs_fence();
    return fs_first_failure(status, fs_peer_release(peer));
}

int fs_win_unlock(fs_win *win, int rank) {
    if (fs_win_try_unlock(win, rank)) return MPI_SUCCESS;
    fs_osc_peer *peer = win->targets[rank].peer;
    if (!peer || !peer->sync.is_locked)
        return fs_error(MPI_ERR_RMA_SYNC, "target rank %d was not locked by MPI_Win_lock", rank);
    fs_peer_close(peer);
    bool is_exclusive = peer->sync.hold == FS_HOLD_EXCLUSIVE;
    int status = complete_and_release(peer);
    fs_win_end_lock(win, peer, is_exclusive);
    return status;
}

// MPI_Win_lock and MPI_Win_unlock where the lock is this CPU's and nothing stands in the way. They
// are inline, since the calls would cost as much as the two atomics. Engine lock.
#ifndef FS_OSC_SYNC_LOCK_FAST_H
#define FS_OSC_SYNC_LOCK_FAST_H

#include "osc/access/mapped.h"
#include "osc/sync/epoch.h"
#include "osc/sync/gate.h"
#include "osc/sync/lock_protocol.h"

// This thread's last lock, if it may not be granted yet.
extern FS_INTERNAL _Thread_local struct fs_last_lock {
    uint64_t window; // by name, since another thread may free it; 0 for none
    int rank;
    uint64_t sequence; // of the request
} fs_last_lock;

// Tells this thread from the others.
FS_ALWAYS_INLINE const void *fs_lock_holder_name(void) { return &fs_last_lock; }

FS_ALWAYS_INLINE void fs_peer_note_hold(fs_osc_peer *peer, bool is_exclusive) {
    peer->sync.hold = is_exclusive ? FS_HOLD_EXCLUSIVE : FS_HOLD_SHARED;
    peer->sync.holder = fs_lock_holder_name();
    if (is_exclusive && peer->sync.cpu_lock) fs_lock_record_writer(peer->control, peer->win->rank);
}

FS_ALWAYS_INLINE void fs_win_set_locked(fs_win *win, fs_osc_peer *peer, bool is_locked) {
    peer->sync.is_locked = is_locked;
    is_locked ? win->sync.locked_peers++ : win->sync.locked_peers--;
    fs_win_publish_passivity(win);
}

// What is left of an unlock once the peer is closed and its lock released.
FS_ALWAYS_INLINE void fs_win_end_lock(fs_win *win, fs_osc_peer *peer, bool is_exclusive) {
    fs_osc_thread.has_stored = false;
    fs_win_set_locked(win, peer, false);
    if (is_exclusive) fs_gate_leave(win);
}

// The lock's atomic serves as the gate's fence too.
FS_ALWAYS_INLINE bool fs_win_acquire_if_free(fs_win *win, fs_rwlock *lock, bool is_exclusive) {
    if (!is_exclusive) return fs_rwlock_enter_if_free(lock, false);
    fs_gate_announce(win, FS_GATE_EXCLUSIVE);
    if (fs_rwlock_enter_if_free(lock, true)) {
        fs_fence_after_atomic();
        if (fs_gate_is_open(win, FS_GATE_EXCLUSIVE)) return true;
        fs_rwlock_leave(lock, true);
    }
    fs_gate_leave(win);
    return false;
}

// Each of these two either does the whole call or does nothing.

FS_ALWAYS_INLINE bool fs_win_try_lock(fs_win *win, int rank, bool is_exclusive) {
    fs_osc_peer *peer = win->targets[rank].peer;
    if (FS_UNLIKELY(!peer || !peer->sync.cpu_lock || peer->sync.is_locked ||
                    win->sync.fence != FS_FENCE_NONE || fs_win_access_epoch(win, false) ||
                    fs_last_lock.window ||
                    !fs_win_acquire_if_free(win, peer->sync.cpu_lock, is_exclusive)))
        return false;
    fs_peer_note_hold(peer, is_exclusive);
    fs_win_set_locked(win, peer, true);
    fs_peer_mark_open(peer);
    return true;
}

FS_ALWAYS_INLINE bool fs_win_try_unlock(fs_win *win, int rank) {
    fs_osc_peer *peer = win->targets[rank].peer;
    if (FS_UNLIKELY(!peer || !peer->sync.is_locked || !peer->sync.cpu_lock ||
                    peer->sync.hold == FS_HOLD_NONE || !fs_peer_is_idle(peer) || peer->delayed))
        return false;
    bool is_exclusive = peer->sync.hold == FS_HOLD_EXCLUSIVE;
    fs_peer_close(peer);
    peer->sync.hold = FS_HOLD_NONE;
    fs_rwlock_leave(peer->sync.cpu_lock, is_exclusive);
    fs_fence_after_atomic();
    fs_win_end_lock(win, peer, is_exclusive);
    return true;
}

#endif

// Beginning and ending access to a peer. Inline, since a lock on one node is little else.
#ifndef FS_OSC_EPOCH_H
#define FS_OSC_EPOCH_H

#include "osc/watch.h"

static inline bool fs_win_is_passive(const fs_win *win) {
    return win->locked_all || win->locked_peers;
}

// The open access epoch, by the call that began it; or NULL.
static inline const char *fs_win_access_epoch(const fs_win *win, bool counting_locks) {
    if (FS_UNLIKELY(win->started)) return "MPI_Win_start";
    if (FS_UNLIKELY(win->locked_all)) return "MPI_Win_lock_all";
    return win->locked_peers && counting_locks ? "MPI_Win_lock" : NULL;
}

// Fails if an access epoch is open that the one about to begin cannot coexist with.
int fs_win_begin_access(fs_win *win, bool by_lock);
int fs_win_leave_fence(fs_win *win);

// Call it when a peer has been opened, or is no longer dirty.
static inline void fs_osc_peer_allow_quick_flush(const fs_osc_peer *peer) {
    atomic_store_explicit(&peer->target->flushes_by_fence,
                          peer->is_open && !peer->is_dirty && fs_win_is_passive(peer->win) &&
                              !fs_osc_is_counting(),
                          memory_order_release);
}

// Opens the fast paths to a peer whose epoch is already established.
FS_ALWAYS_INLINE void fs_osc_peer_publish(fs_osc_peer *peer) {
    fs_osc_target *target = peer->target;
    peer->is_open = true;
    if (fs_osc_is_counting()) return;
    fs_osc_peer_allow_quick_flush(peer);
    peer->shortcut_limit = peer->shortcut.offsets.high;
    atomic_store_explicit(&target->open_bytes, peer->open_bytes, memory_order_release);
    atomic_store_explicit(&target->accumulate_bytes, peer->accumulate_bytes, memory_order_release);
}

static inline void fs_osc_peer_shut_fast_paths(fs_osc_peer *peer) {
    fs_osc_target *target = peer->target;
    atomic_store_explicit(&target->open_bytes, 0, memory_order_relaxed);
    atomic_store_explicit(&target->accumulate_bytes, 0, memory_order_relaxed);
    atomic_store_explicit(&target->flushes_by_fence, false, memory_order_relaxed);
    peer->shortcut_limit = 0;
}

static inline void fs_osc_peer_close(fs_osc_peer *peer) {
    fs_osc_peer_shut_fast_paths(peer);
    peer->is_open = false;
}

#endif

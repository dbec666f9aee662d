// What the kinds of epoch have in common: which may coexist, and the peers that they have open.
#ifndef FS_OSC_SYNC_EPOCH_H
#define FS_OSC_SYNC_EPOCH_H

#include "osc/access/access.h"

static inline int fs_check_assertions(int assertions, int allowed) {
    if (FS_LIKELY((assertions & ~allowed) == 0)) return MPI_SUCCESS;
    return fs_error(MPI_ERR_ASSERT, "assertion bits %#x mean nothing to this call",
                    assertions & ~allowed);
}

static inline bool fs_win_is_passive(const fs_win *win) {
    return win->sync.locked_all || win->sync.locked_peers;
}

// Call it when that may have changed.
static inline void fs_win_publish_passivity(fs_win *win) {
    atomic_store_explicit(&win->sync.flush_is_legal, fs_win_is_passive(win) && !fs_osc_on_operation,
                          memory_order_relaxed);
}

// The open access epoch, by the call that began it; or NULL.
static inline const char *fs_win_access_epoch(const fs_win *win, bool counting_locks) {
    if (FS_UNLIKELY(win->sync.started)) return "MPI_Win_start";
    if (FS_UNLIKELY(win->sync.locked_all)) return "MPI_Win_lock_all";
    return win->sync.locked_peers && counting_locks ? "MPI_Win_lock" : NULL;
}

int fs_refuse_epoch(const char *begun_by) __attribute__((cold));
// Fails if an access epoch is open that the one about to begin cannot coexist with.
int fs_win_begin_access(fs_win *win, bool by_lock);
int fs_win_leave_fence(fs_win *win);

// For a peer whose epoch is established.
FS_ALWAYS_INLINE void fs_peer_mark_open(fs_osc_peer *peer) {
    peer->sync.is_open = true;
    fs_peer_open_fast_paths(peer, fs_win_is_passive(peer->win));
}

// The same for an epoch that closes all of its peers together.
static inline void fs_peer_list_as_open(fs_osc_peer *peer) {
    LIST_INSERT_HEAD(&peer->win->sync.open, peer, sync.in_open);
    fs_peer_mark_open(peer);
}

static inline void fs_peer_close(fs_osc_peer *peer) {
    fs_peer_shut_fast_paths(peer);
    peer->sync.is_open = false;
}

// Tells the components whether the epoch ends with a message to the peer.
static inline void fs_peer_expect_final_message(fs_osc_peer *peer, bool is_expected) {
    fs_peer_link(peer, FS_ROUTE_NETWORK)->ends_with_message = is_expected;
    fs_peer_link(peer, FS_ROUTE_MESSAGES)->ends_with_message = is_expected;
}

void fs_win_close_peers(fs_win *win);

// In pscw.c: what MPI_Win_start puts off until a target's first use.
void fs_peer_await_post(fs_osc_peer *peer);

#endif

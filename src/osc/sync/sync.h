// Epochs and completion, as the layers above see them. Ranks are the window's, and already in
// range. Engine lock, unless a comment says otherwise.
#ifndef FS_OSC_SYNC_SYNC_H
#define FS_OSC_SYNC_SYNC_H

#include "comm/group.h"
#include "comm/request.h"
#include "osc/endpoint/endpoint.h"

// ---- admit.c

// Checks that an epoch allows access to the peer, and does what that epoch has put off until now.
int fs_peer_open(fs_osc_peer *peer);

// What every operation begins with.
static inline int fs_peer_admit(fs_osc_peer *peer) {
    return FS_LIKELY(peer->sync.is_open) ? MPI_SUCCESS : fs_peer_open(peer);
}

// Notes that the program can now load and store the peer's memory, which no call will announce.
int fs_peer_admit_directly(fs_osc_peer *peer);

// ---- fence.c

int fs_win_fence(fs_win *win, int assertions);
// Local: whether this rank's epochs allow the window to be freed.
int fs_win_check_idle(const fs_win *win);
// Collective: returns when all ranks' operations are complete.
int fs_win_quiesce(fs_win *win);

// ---- pscw.c

int fs_win_post(fs_win *win, fs_group *origins, int assertions);
int fs_win_start(fs_win *win, fs_group *targets, int assertions);
int fs_win_complete(fs_win *win);
int fs_win_wait(fs_win *win);
int fs_win_test(fs_win *win, bool *finished);

// ---- lock.c and lock_all.c

int fs_win_lock(fs_win *win, int rank, bool is_exclusive, int assertions);
int fs_win_unlock(fs_win *win, int rank);
int fs_win_lock_all(fs_win *win, int assertions);
int fs_win_unlock_all(fs_win *win);

// ---- notices.c

// Both take `count` from one of this rank's counters: one when it has that many, one if it has.
void fs_win_await_notices(fs_win *win, unsigned counter, uint64_t count);
bool fs_win_test_notices(fs_win *win, unsigned counter, uint64_t count);
// Later operations on the peer take effect after those issued so far.
int fs_peer_order(fs_osc_peer *peer);

#endif

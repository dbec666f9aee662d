// FARSIDE_HOSTILE: each operation is put off until a call must complete it, and those that are then
// due are issued in a seeded order. This lies above the routes, so it is the same on all of them.
// The fast paths must be shut while it is on. Engine lock.
#ifndef FS_OSC_HOSTILE_HOSTILE_H
#define FS_OSC_HOSTILE_HOSTILE_H

#include "comm/request.h"
#include "osc/endpoint/endpoint.h"

extern FS_INTERNAL bool fs_osc_is_hostile;

// ---- hostile.c

// Reads the setting.
void fs_hostile_init(void);

// In place of fs_osc_issue. It checks the range at once. If `request` is not NULL, it gives one.
int fs_hostile_delay(fs_osc_peer *peer, ptrdiff_t displacement, fs_osc_operation *operation,
                     fs_request **request);

// ---- queue.c

// These come before the engine's own completion of the same kind, and issue what that must cover.
int fs_hostile_issue_on_peer(fs_osc_peer *peer, fs_completion_kind kind);
int fs_hostile_issue_on_window(fs_win *win, fs_completion_kind kind);

static inline int fs_peer_issue_delayed(fs_osc_peer *peer, fs_completion_kind kind) {
    return FS_UNLIKELY(fs_osc_is_hostile) ? fs_hostile_issue_on_peer(peer, kind) : MPI_SUCCESS;
}

static inline int fs_win_issue_delayed(fs_win *win, fs_completion_kind kind) {
    return FS_UNLIKELY(fs_osc_is_hostile) ? fs_hostile_issue_on_window(win, kind) : MPI_SUCCESS;
}

// For a peer that is about to go. Operations that no call has completed are never issued.
void fs_peer_drop_delayed(fs_osc_peer *peer);

// ---- overdue.c

// Before the windows that remain are destroyed.
void fs_hostile_stop_timer(void);

#endif

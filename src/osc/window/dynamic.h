// The two sides of a dynamic window. Peers look a region up once and then keep its key, so
// detaching it waits until each of them has dropped that key: the same address may be attached
// again.
#ifndef FS_OSC_WINDOW_DYNAMIC_H
#define FS_OSC_WINDOW_DYNAMIC_H

#include "osc/state.h"

// ---- attach.c: this rank's own regions

int fs_win_attach(fs_win *win, void *base, size_t bytes);
int fs_win_detach(fs_win *win, const void *base);
void fs_win_detach_all(fs_win *win);
// NULL if there is none. With FARSIDE_ALLOW_DETACHED, one that was detached lately counts.
fs_region *fs_win_attached_at(fs_win *win, uintptr_t address);
bool fs_win_has_detached(const fs_win *win, uintptr_t address);
// Whether the range is all in this rank's part of a window of any flavor.
bool fs_win_covers(fs_win *win, uintptr_t address, size_t bytes);
// The part of such a window that holds an address, as far as it is exposed in one piece.
fs_exposed_memory fs_win_exposed_at(fs_win *win, uintptr_t address);
// These serve FS_MESSAGE_LOCATE and FS_MESSAGE_REVOKED.
void fs_win_describe_attached(fs_osc_peer *asker, uintptr_t address, fs_osc_answer *answer);
void fs_win_take_revoked(fs_win *win);

// ---- locate.c: a peer's regions, as this rank comes to know them

// Checks a target buffer, which spans `touched`. *out is the one region that holds it, or NULL if
// it takes several.
int fs_peer_locate(fs_osc_peer *peer, const fs_buffer *target, fs_span touched, fs_region **out);

// ---- revoke.c

// Serves FS_MESSAGE_REVOKE.
void fs_peer_revoke(fs_osc_peer *peer, uintptr_t address);
void fs_peer_forget_regions(fs_osc_peer *peer);

#endif

// Watching the program's calls, to count them or to explain a stall: what the rest of the engine
// and the API tell the watcher. Engine lock.
#ifndef FS_OSC_WATCH_H
#define FS_OSC_WATCH_H

#include "core/wait.h"
#include "osc/ledger.h"
#include "osc/window.h"

extern FS_INTERNAL unsigned fs_osc_counting_holds;

static inline bool fs_osc_is_counting(void) { return FS_UNLIKELY(fs_osc_counting_holds > 0); }
static inline bool fs_osc_is_watching(void) { return FS_UNLIKELY(fs_wait_observer); }

// ---- watch.c
void fs_osc_watch_init(void);
// This thread begins a call. `name` is static, and `win` may be NULL.
void fs_osc_watch_call(const char *name, const fs_win *win);

// ---- counts.c
void fs_osc_count(const fs_osc_peer *peer, fs_route route, const fs_osc_operation *operation);

// ---- route.c and word.c: the way that an operation will go.
fs_route fs_osc_route_of(fs_osc_peer *peer, const fs_osc_region *region, fs_span touched,
                         const fs_osc_operation *operation);
bool fs_osc_takes_nic_atomics(const fs_osc_peer *peer, const fs_osc_operation *operation);

// ---- ledger.c
void fs_win_open_record(fs_win *win);
// Accepts a window that has none.
void fs_win_close_record(fs_win *win);

// ---- stall.c
// Prints what the call is waiting for. `win` may be NULL.
void fs_osc_explain_stall(const char *call, fs_sync kind, fs_win *win);

// For whoever has just entered a seat's lock word as a writer, by CPU. Relaxed: it is only printed.
static inline void fs_osc_sign_lock(struct fs_osc_seat *seat, int rank) {
    atomic_store_explicit(&seat->last_writer, rank + 1, memory_order_relaxed);
}

#endif

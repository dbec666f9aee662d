// Completing the operations of a passive-target epoch.
#ifndef FS_OSC_SYNC_FLUSH_H
#define FS_OSC_SYNC_FLUSH_H

#include "comm/request.h"
#include "osc/access/mapped.h"
#include "osc/endpoint/endpoint.h"

// ---- Under the engine lock

// Fails unless a passive-target epoch includes the rank; or, for the second, any rank.
int fs_win_check_locked(fs_win *win, int rank);
int fs_win_check_passive(const fs_win *win);

// A request that finishes when what has been issued on an endpoint is complete here. `pending` may
// be NULL.
fs_request *fs_win_track(fs_win *win, fs_endpoint *pending);

// ---- With or without that lock

// The caller has checked the epoch.
int fs_peer_flush(fs_osc_peer *peer, fs_completion_kind kind);
int fs_win_flush_all(fs_win *win, fs_completion_kind kind);
void fs_sync_memory(void);

// Whether fs_win_flush_all needs neither a check nor, most likely, the engine lock.
static inline bool fs_win_may_flush_unlocked(const fs_win *win) {
    return atomic_load_explicit(&win->sync.flush_is_legal, memory_order_relaxed) &&
           !fs_win_context_is_dirty(win, fs_context_index(FS_MAIN_CONTEXT));
}

// Users spin on flush and MPI_Win_sync, so every so often those poll and yield. One that follows no
// store is likelier to be such a spin, and counts for more.
FS_ALWAYS_INLINE bool fs_osc_spin_is_due(bool follows_store) {
    enum { AFTER_STORE = 1, AFTER_LOAD = 16 };
    return follows_store ? (fs_osc_thread.spin_credit -= AFTER_STORE) < 0
                         : (fs_osc_thread.spin_credit -= AFTER_LOAD) < 0;
}

// The acquire pairs with the release by the thread that saw the last operation complete.
FS_ALWAYS_INLINE unsigned fs_osc_flush_state(const fs_osc_target *target) {
    return atomic_load_explicit(&target->flush_state, memory_order_acquire);
}

// The whole of a flush, if only mapped memory has been used.
FS_ALWAYS_INLINE bool fs_osc_try_flush(const fs_osc_target *target) {
    return FS_LIKELY(fs_osc_flush_state(target) == FS_FLUSH_IS_LEGAL) &&
           !fs_osc_spin_is_due(fs_osc_complete_mapped());
}

// Whether an operation on mapped memory may give a request that is already finished: the epoch is a
// passive one. Users spin on such calls too.
FS_ALWAYS_INLINE bool fs_osc_may_finish_at_once(const fs_osc_target *target) {
    return (fs_osc_flush_state(target) & FS_FLUSH_IS_LEGAL) &&
           !fs_osc_spin_is_due(fs_osc_thread.has_stored);
}

#endif

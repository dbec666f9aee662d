// Puts, gets and accumulates on a peer that an epoch has opened. Engine lock.
#ifndef FS_OSC_ACCESS_ACCESS_H
#define FS_OSC_ACCESS_ACCESS_H

#include "osc/endpoint/endpoint.h"

// ---- route.c

// Checks the range, fills in the target buffer's base, and sets the operation on its way. *pending
// is then the endpoint that has yet to complete it, or NULL.
int fs_osc_issue(fs_osc_peer *peer, ptrdiff_t displacement, fs_osc_operation *operation,
                 fs_endpoint **pending);

// Only the check, of an operation that has bytes. *touched is by the target's addresses.
int fs_osc_check_range(fs_osc_peer *peer, ptrdiff_t displacement, fs_osc_operation *operation,
                       fs_span *touched);

// ---- notify.c

// The same, and raises one of the target's counters once the operation has taken effect.
int fs_osc_issue_notifying(fs_osc_peer *peer, ptrdiff_t displacement, fs_osc_operation *operation,
                           unsigned counter);

// ---- open.c

// Hears of every operation, with the route that it takes. While there is one, the fast paths stay
// shut. They open again with the next epoch.
typedef void fs_osc_listener(const fs_osc_peer *peer, fs_route route,
                             const fs_osc_operation *operation);
extern FS_INTERNAL fs_osc_listener *fs_osc_on_operation;

void fs_peer_prepare_fast_paths(fs_osc_peer *peer);

// For a peer whose descriptor is known. Inline, since a lock on one node is little else.
FS_ALWAYS_INLINE void fs_peer_open_fast_paths(fs_osc_peer *peer, bool allows_flush) {
    if (FS_UNLIKELY(fs_osc_on_operation)) return;
    if (FS_UNLIKELY(!peer->access.is_prepared)) fs_peer_prepare_fast_paths(peer);
    fs_osc_target *target = peer->target;
    atomic_store_explicit(&target->open_bytes, peer->access.open_bytes, memory_order_release);
    atomic_store_explicit(&target->accumulate_bytes, peer->access.accumulate_bytes,
                          memory_order_release);
    atomic_store_explicit(&target->takes_shortcuts, true, memory_order_release);
    fs_peer_set_flush_state(peer, FS_FLUSH_IS_LEGAL, allows_flush);
}

static inline void fs_peer_shut_fast_paths(fs_osc_peer *peer) {
    fs_osc_target *target = peer->target;
    atomic_store_explicit(&target->open_bytes, 0, memory_order_relaxed);
    atomic_store_explicit(&target->accumulate_bytes, 0, memory_order_relaxed);
    atomic_store_explicit(&target->takes_shortcuts, false, memory_order_relaxed);
    fs_peer_set_flush_state(peer, FS_FLUSH_IS_LEGAL, false);
}

#endif

// How a target's lock is taken: by this CPU, by the NIC, or by the target on our behalf. Engine
// lock.
#ifndef FS_OSC_SYNC_LOCK_PROTOCOL_H
#define FS_OSC_SYNC_LOCK_PROTOCOL_H

#include "osc/state.h"
#include "osc/sync/rwlock.h"

typedef struct fs_lock_protocol {
    // Returns once operations may be issued.
    int (*acquire)(fs_osc_peer *peer, bool is_exclusive);
    // For a peer whose operations are complete. It does not wait for the target.
    int (*release)(fs_osc_peer *peer, bool is_exclusive);
    // Optional: releases behind the operations that are under way, and so shares their round trip.
    // Returns false if it cannot.
    bool (*release_behind_operations)(fs_osc_peer *peer, bool is_exclusive);
    bool is_granted_later; // the request travels ahead of the operations, which wait at the target
} fs_lock_protocol;

// For a peer whose descriptor is known. Call it again once the program can reach its memory
// directly.
void fs_peer_choose_lock_protocol(fs_osc_peer *peer);

// The CPU's protocol in two steps. The second returns false, to be called again, at `deadline_ns`.
fs_rwlock_attempt fs_lock_begin_by_cpu(fs_rwlock *lock, bool is_exclusive);
bool fs_lock_await_by_cpu(fs_rwlock_attempt *attempt, uint64_t deadline_ns);

// Relaxed: the rank is only ever printed.
static inline void fs_lock_record_writer(fs_control_block *control, int writer) {
    atomic_store_explicit(&control->sync.last_writer, writer + 1, memory_order_relaxed);
}

// Serves FS_MESSAGE_LOCK and FS_MESSAGE_UNLOCK. Returns false while the lock cannot be granted.
bool fs_lock_serve(fs_osc_peer *origin, fs_osc_message message);

#endif

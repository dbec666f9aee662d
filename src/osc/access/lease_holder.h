// Asking for leases on a peer's memory, and giving them back; see fragment/leases.h. Engine lock.
#ifndef FS_OSC_ACCESS_LEASE_HOLDER_H
#define FS_OSC_ACCESS_LEASE_HOLDER_H

#include "osc/state.h"

// Whether the operation is on one aligned 8-byte integer, which a NIC could reach by a lease.
bool fs_peer_may_use_lease(const fs_osc_peer *peer, const fs_osc_operation *operation,
                           fs_span touched);

// For such an operation. *out is the lease to use for it, before any wait; or NULL, if it is for
// the target's CPU. This may wait.
int fs_peer_seek_lease(fs_osc_peer *peer, const fs_osc_operation *operation, fs_span word,
                       const fs_held_lease **out);

// Serves FS_MESSAGE_LEASE_RECALL.
void fs_peer_give_lease_back(fs_osc_peer *peer, uint64_t slot);
// Before the peer is destroyed.
void fs_peer_close_atomics(fs_osc_peer *peer);

#endif

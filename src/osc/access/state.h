// What the fast paths know of a peer.
#ifndef FS_OSC_ACCESS_STATE_H
#define FS_OSC_ACCESS_STATE_H

#include "core/node.h"

// The fast paths read this without a lock, and all zero sends them to the slow path. Its atomics
// are stored last, with release, and loaded first, with acquire. The rest is then constant.
typedef struct {
    _Atomic size_t open_bytes;       // where the peer's mapped part ends, while the peer is open
    _Atomic size_t accumulate_bytes; // the same, if its accumulates take the lock
    size_t lead;                     // where that part starts
    size_t unit;
    uintptr_t base;
    fs_mailbox *locks; // the owner's stripes
    struct fs_osc_peer *peer;
    uint32_t address;            // the low bits of the owner's name for `base`
    bool has_words;              // its accumulates are in word mode, and this CPU's to apply
    atomic_bool takes_shortcuts; // the peer is open
    atomic_uchar flush_state;    // see endpoint/state.h
} fs_osc_target;

typedef struct {
    bool is_prepared;                    // its target's constants are set
    size_t open_bytes, accumulate_bytes; // its target's limits, while it is open
    bool last_atomic_commutes;           // of those that the NIC was given
} fs_peer_access;

#endif

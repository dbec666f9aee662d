// What the fast paths know of a peer.
#ifndef FS_OSC_ACCESS_STATE_H
#define FS_OSC_ACCESS_STATE_H

#include "core/node.h"
#include "osc/endpoint/state.h"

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
    uint32_t address;              // the low bits of the owner's name for `base`
    bool has_words;                // its accumulates are in word mode, and this CPU's to apply
    atomic_bool takes_shortcuts;   // the peer is open
    atomic_bool has_word_shortcut; // or once had
    atomic_uchar flush_state;      // see endpoint/state.h
} fs_osc_target;

typedef struct {
    fs_span range; // empty unless this rank holds it
    uintptr_t key;
    bool has_key; // from its grant until it is given back
} fs_held_lease;

// This rank's use of the NIC's atomics on a peer.
typedef struct fs_peer_atomics {
    struct fs_osc_peer *peer;
    // By a hash of their word: the last one's sequence number, and below that the effects of all
    // that may be incomplete.
    uint64_t history[32];

    fs_held_lease leases[FS_NODE_LEASES]; // by the owner's slots
    uint64_t misses;                      // atomics that went to its CPU since the last request
    uint64_t credit;                      // for operations that the NIC does badly
    unsigned doublings;                   // of the price of a request
    uint64_t granted_ns, recalls;
    unsigned owed; // a bit for each lease that is recalled, and goes back after the drain
    fs_link_drain drain;
    LIST_ENTRY(fs_peer_atomics) in_debtors;
} fs_peer_atomics;

typedef struct {
    bool is_prepared;                    // its target's constants are set
    size_t open_bytes, accumulate_bytes; // its target's limits, while it is open
    fs_peer_atomics *atomics;            // NULL until it is needed
} fs_peer_access;

#endif

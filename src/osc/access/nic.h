// Accumulates on aligned 8-byte words as the NIC's atomics, under a lease or in word mode.
#ifndef FS_OSC_ACCESS_NIC_H
#define FS_OSC_ACCESS_NIC_H

#include "osc/access/fast.h"

// ---- Under the engine lock

// Makes it on first use.
fs_peer_atomics *fs_peer_atomics_of(fs_osc_peer *peer);

// Whether each element is an addition, a compare-and-swap or a read, which every NIC has.
bool fs_nic_is_basic_atomic(const fs_osc_operation *operation);
// Whether the component has an atomic for this op and type. An op that passes neither test is a
// loop of compare-and-swaps.
bool fs_nic_has_atomic_for(const fs_osc_peer *peer, const fs_osc_operation *operation);

// Waits for whatever an atomic must not overtake on the other routes, and for the peer's barrier.
int fs_nic_await_other_routes(fs_osc_peer *peer);

// Issues the element at `position` of an operation. A loop of compare-and-swaps gives up, having
// changed nothing, if others keep changing the word.
int fs_nic_try_word(fs_osc_peer *peer, uintptr_t key, const fs_osc_operation *operation,
                    size_t position, uintptr_t address, bool *is_issued);

// Lets the fast path use the words of this range, until fs_peer_drop_word_shortcut.
void fs_nic_leave_shortcut(fs_osc_peer *peer, fs_span range, uintptr_t key);

// ---- The fast path

// Needs no lock.
FS_ALWAYS_INLINE bool fs_nic_may_have_shortcut(const fs_osc_target *target) {
    return atomic_load_explicit(&target->has_word_shortcut, memory_order_relaxed) &&
           atomic_load_explicit(&target->takes_shortcuts, memory_order_acquire);
}

// The rest is under the engine lock. The caller has filled in all of the atomic but its address.

FS_ALWAYS_INLINE bool fs_nic_shortcut_fits(const fs_osc_peer *peer, ptrdiff_t displacement,
                                           fs_osc_atomic *atomic) {
    return fs_osc_shortcut_fits(&peer->endpoints.word_shortcut, displacement, sizeof(uint64_t),
                                &atomic->address) &&
           FS_LIKELY(atomic->address % sizeof(uint64_t) == 0);
}

bool fs_nic_try_shortcut(fs_osc_peer *peer, ptrdiff_t displacement, fs_osc_atomic *atomic);

// The same in two steps, which get the first atomic after a flush to the NIC sooner. That one has
// no order to keep, so all the bookkeeping comes after it.
FS_ALWAYS_INLINE bool fs_nic_can_issue_first(fs_osc_peer *peer, ptrdiff_t displacement,
                                             fs_osc_atomic *atomic) {
    return FS_LIKELY(!fs_is_dirty(&peer->endpoints.main.dirtiness)) &&
           fs_nic_shortcut_fits(peer, displacement, atomic);
}

void fs_nic_note_first(fs_osc_peer *peer, const fs_osc_atomic *atomic);

FS_ALWAYS_INLINE void fs_nic_issue_first(fs_osc_peer *peer, const fs_osc_atomic *atomic) {
    fs_osc_link *link = fs_peer_link(peer, FS_ROUTE_NETWORK);
    link->issuers++;
    link->component->issue_atomic(link, peer->endpoints.word_shortcut.key, atomic);
    fs_nic_note_first(peer, atomic);
}

#endif

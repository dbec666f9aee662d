// Leases: the ranges of a rank's memory whose aligned words the NIC may update. A NIC's atomics and
// a CPU's accumulates on one word lose updates, so:
//
//     No CPU accumulates on a byte while a lease covers it, and no NIC atomic is under way on a
//     word unless a lease covers it.
//
// The owner lists a lease in its mailbox while it holds the accumulate lock there, and whoever
// accumulates looks at that list while holding the same lock. The owner unlists a lease only when
// every holder has seen its atomics complete and has given it back. window/lease_owner.c and
// access/lease_holder.c are the two sides, and tests/model/leases.pml checks the protocol.
#ifndef FS_OSC_FRAGMENT_LEASES_H
#define FS_OSC_FRAGMENT_LEASES_H

#include "core/node.h"
#include "core/span.h"

// The acquire pairs with the release that unlists a lease.
static inline unsigned fs_leases_listed(const fs_mailbox *owner) {
    return atomic_load_explicit(&owner->leases.listed, memory_order_acquire);
}

// A bit for each lease that overlaps the range. It is only a hint without the range's stripes.
unsigned fs_leases_over(const fs_mailbox *owner, fs_span range);

static inline bool fs_is_leased(const fs_mailbox *owner, fs_span range) {
    return FS_UNLIKELY(fs_leases_listed(owner)) && fs_leases_over(owner, range);
}

// The same, and asks the owner to recall those leases.
bool fs_leases_dispute(fs_mailbox *owner, fs_span range);

#endif

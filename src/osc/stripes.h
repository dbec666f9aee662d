// The accumulate lock. Every accumulate on a rank's memory, from any route, holds the stripes of
// the addresses that it touches, so it is atomic against all others whatever their op or length.
#ifndef FS_OSC_STRIPES_H
#define FS_OSC_STRIPES_H

#include "core/node.h"

// Wide enough that the lock is a small part of a long accumulate's time.
enum { FS_STRIPE_SHIFT = 15 };

// `address` is the owner's. An element belongs to the stripe of its first byte.
static inline atomic_bool *fs_stripe_at(fs_mailbox *owner, uintptr_t address) {
    return &owner->stripes[(address >> FS_STRIPE_SHIFT) % FS_NODE_STRIPES].held;
}

// The acquire pairs with the release in fs_stripe_unlock.
static inline bool fs_stripe_try(atomic_bool *stripe) {
    return !atomic_exchange_explicit(stripe, true, memory_order_acquire);
}

static inline void fs_stripe_unlock(atomic_bool *stripe) {
    atomic_store_explicit(stripe, false, memory_order_release);
}

#endif

// The accumulate lock. Every accumulate on a rank's memory, from any route, holds the stripes of
// the addresses that it touches, so it is atomic against all others whatever their op or length.
#ifndef FS_OSC_FRAGMENT_STRIPES_H
#define FS_OSC_FRAGMENT_STRIPES_H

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

// The stripes of a range of addresses.
typedef struct {
    fs_mailbox *owner;
    uintptr_t low;
    size_t count;
} fs_stripes;

// Those who need them all try in the same order.
static inline fs_stripes fs_stripes_all(fs_mailbox *owner) {
    return (fs_stripes){owner, 0, FS_NODE_STRIPES};
}

static inline fs_stripes fs_stripes_of(fs_mailbox *owner, uintptr_t low, uintptr_t high) {
    size_t spanned = ((high - 1) >> FS_STRIPE_SHIFT) - (low >> FS_STRIPE_SHIFT) + 1;
    return spanned < FS_NODE_STRIPES ? (fs_stripes){owner, low, spanned} : fs_stripes_all(owner);
}

static inline atomic_bool *fs_stripes_nth(fs_stripes range, size_t n) {
    return fs_stripe_at(range.owner, range.low + (n << FS_STRIPE_SHIFT));
}

static inline void fs_stripes_unlock(fs_stripes range) {
    for (size_t n = 0; n < range.count; n++) fs_stripe_unlock(fs_stripes_nth(range, n));
}

// Takes all of them or none, so that no holder ever waits for another.
static inline bool fs_stripes_try(fs_stripes range) {
    for (size_t held = 0; held < range.count; held++) {
        atomic_bool *stripe = fs_stripes_nth(range, held);
        if (!atomic_load_explicit(stripe, memory_order_relaxed) && fs_stripe_try(stripe)) continue;
        fs_stripes_unlock((fs_stripes){range.owner, range.low, held});
        return false;
    }
    return true;
}

#endif

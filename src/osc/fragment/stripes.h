// The accumulate lock. Every accumulate on a rank's memory, from any route, holds the stripes of
// the addresses that it touches, so it is atomic against all others whatever their op or length.
#ifndef FS_OSC_FRAGMENT_STRIPES_H
#define FS_OSC_FRAGMENT_STRIPES_H

#include "osc/fragment/leases.h"

// Wide enough that the lock is a small part of a long accumulate's time.
enum { FS_STRIPE_SHIFT = 15 };
enum { FS_LARGEST_ELEMENT = 32 };

// `address` is the owner's. An element belongs to the stripe of its first byte.
static inline fs_stripe *fs_stripe_at(fs_mailbox *owner, uintptr_t address) {
    return &owner->stripes[(address >> FS_STRIPE_SHIFT) % FS_NODE_STRIPES];
}

// The acquire pairs with the release in fs_stripe_unlock.
static inline bool fs_stripe_try(fs_stripe *stripe) {
    return !atomic_exchange_explicit(&stripe->held, true, memory_order_acquire);
}

static inline void fs_stripe_unlock(fs_stripe *stripe) {
    atomic_store_explicit(&stripe->held, false, memory_order_release);
}

// For the holder of a stripe that the owner has marked. The mark goes once the owner has no leases.
static inline bool fs_stripe_has_lease_over(fs_stripe *stripe, const fs_mailbox *owner,
                                            fs_span range) {
    stripe->may_be_leased = fs_leases_listed(owner);
    return fs_is_leased(owner, range);
}

// The stripes of a range of addresses.
typedef struct {
    fs_mailbox *owner;
    uintptr_t low;
    size_t count;
    fs_span touched;
} fs_stripes;

// Those who need them all try in the same order.
static inline fs_stripes fs_stripes_all(fs_mailbox *owner) {
    return (fs_stripes){owner, 0, FS_NODE_STRIPES};
}

static inline fs_stripes fs_stripes_of(fs_mailbox *owner, uintptr_t low, uintptr_t high) {
    size_t spanned = ((high - 1) >> FS_STRIPE_SHIFT) - (low >> FS_STRIPE_SHIFT) + 1;
    fs_stripes stripes =
        spanned < FS_NODE_STRIPES ? (fs_stripes){owner, low, spanned} : fs_stripes_all(owner);
    stripes.touched = (fs_span){low, high};
    return stripes;
}

static inline fs_stripe *fs_stripes_nth(fs_stripes range, size_t n) {
    return fs_stripe_at(range.owner, range.low + (n << FS_STRIPE_SHIFT));
}

FS_ALWAYS_INLINE void fs_stripes_unlock(fs_stripes range) {
    for (size_t n = 0; n < range.count; n++) fs_stripe_unlock(fs_stripes_nth(range, n));
}

// Takes all of them or none, so that no holder ever waits for another.
FS_ALWAYS_INLINE bool fs_stripes_take(fs_stripes range) {
    for (size_t held = 0; held < range.count; held++) {
        fs_stripe *stripe = fs_stripes_nth(range, held);
        if (!atomic_load_explicit(&stripe->held, memory_order_relaxed) && fs_stripe_try(stripe))
            continue;
        fs_stripes_unlock((fs_stripes){range.owner, range.low, held});
        return false;
    }
    return true;
}

// For an accumulate. It also fails while the NIC has some of the range, and sees to it that that
// ends.
FS_ALWAYS_INLINE bool fs_stripes_try(fs_stripes range) {
    if (!fs_stripes_take(range)) return false;
    if (FS_LIKELY(!fs_leases_listed(range.owner)) || !fs_leases_dispute(range.owner, range.touched))
        return true;
    fs_stripes_unlock(range);
    return false;
}

// For accumulates anywhere in the owner's memory, so it fails while the NIC has any of that.
static inline bool fs_stripes_try_all(fs_mailbox *owner) {
    if (!fs_stripes_take(fs_stripes_all(owner))) return false;
    if (FS_LIKELY(!fs_leases_listed(owner))) return true;
    fs_stripes_unlock(fs_stripes_all(owner));
    return false;
}

#endif

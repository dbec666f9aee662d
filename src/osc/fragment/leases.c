#include "osc/fragment/leases.h"

// A lease elsewhere may be changing meanwhile, and half of that change may seem to overlap. That
// costs only a needless recall.
unsigned fs_leases_over(const fs_mailbox *owner, fs_span range) {
    unsigned found = 0;
    for (unsigned rest = fs_leases_listed(owner); rest; rest &= rest - 1) {
        int slot = __builtin_ctz(rest);
        if (fs_spans_overlap(range, fs_shared_span_load(&owner->leases.ranges[slot])))
            found |= 1U << slot;
    }
    return found;
}

// The release publishes the range, and pairs with the owner's acquire.
bool fs_leases_dispute(fs_mailbox *owner, fs_span range) {
    unsigned found = fs_leases_over(owner, range);
    unsigned fresh = found & ~atomic_load_explicit(&owner->leases.disputed, memory_order_relaxed);
    if (!fresh) return found;
    for (unsigned rest = fresh; rest; rest &= rest - 1)
        fs_shared_span_store(&owner->leases.disputes[__builtin_ctz(rest)], range);
    atomic_fetch_or_explicit(&owner->leases.disputed, fresh, memory_order_release);
    fs_node_ring_urgently((int)(owner - fs_node.mailboxes));
    return true;
}

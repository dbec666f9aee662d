// The fast paths, for predefined types. Those on mapped memory take no lock and make no call. Each
// either does the whole operation or does nothing, and then the slow path finds the route or the
// error.
#ifndef FS_OSC_FAST_H
#define FS_OSC_FAST_H

#include "core/engine.h"
#include "osc/stripes.h"
#include "osc/window.h"

extern FS_INTERNAL _Thread_local struct fs_osc_thread_state {
    bool has_stored; // to mapped memory, since this thread's last fence
    int spin_credit; // see fs_osc_spin_is_due
} fs_osc_thread;

// With a larger unit the fast paths stay shut. No memory has 2^48 bytes, so offsets cannot
// overflow.
enum { FS_OSC_FAST_UNIT_MAX = 1 << 15 };

// A put or get of this size leaves the fast path, to ask its target for help.
enum { FS_OSC_LARGE_BYTES = 512 * 1024 };

FS_ALWAYS_INLINE bool fs_osc_find_target(fs_win *win, int rank, fs_osc_target **out) {
    if (FS_UNLIKELY(!win) || FS_UNLIKELY((unsigned)rank >= (unsigned)win->size)) return false;
    *out = &win->targets[(unsigned)rank];
    __asm__("" : "+r"(*out)); // or the compiler works the address out again for each member
    return true;
}

// Whether `bytes` (< 2^48) at a displacement lie within `limit`; then *offset is where.
FS_ALWAYS_INLINE bool fs_osc_fits(const fs_osc_target *target, const _Atomic size_t *limit,
                                  ptrdiff_t displacement, size_t bytes, size_t *offset) {
    size_t room = atomic_load_explicit(limit, memory_order_acquire);
    if (FS_UNLIKELY((size_t)displacement >= room)) return false;
    *offset = (size_t)displacement * target->unit;
    return FS_LIKELY(*offset >= target->lead) && FS_LIKELY(*offset + bytes <= room);
}

// Under the engine lock: whether a small operation can go the way of the one before it, and then
// its address. `peer` may be NULL.
FS_ALWAYS_INLINE bool fs_osc_fits_shortcut(const fs_osc_peer *peer, ptrdiff_t displacement,
                                           size_t bytes, uintptr_t *address) {
    ptrdiff_t offset;
    if (!peer || bytes > FS_OSC_SMALL_BYTES ||
        __builtin_mul_overflow(displacement, (ptrdiff_t)peer->card.unit, &offset))
        return false;
    *address = peer->card.memory.address + (size_t)offset;
    return (size_t)offset >= peer->shortcut.offsets.low && (size_t)offset < peer->shortcut_limit &&
           (size_t)offset + bytes <= peer->shortcut_limit;
}

// A put that does so.
FS_ALWAYS_INLINE bool fs_osc_try_shortcut(fs_osc_peer *peer, ptrdiff_t displacement,
                                          const void *data, size_t bytes) {
    uintptr_t address;
    if (!fs_osc_fits_shortcut(peer, displacement, bytes, &address)) return false;
    const fs_osc_shortcut *way = &peer->shortcut;
    way->put(data, bytes, address, way->link, way->imported);
    fs_osc_peer_mark_dirty(peer);
    return true;
}

// A get or an accumulate that does so. It takes the lock itself, and fills in the step's address.
static inline bool fs_osc_try_step(const fs_osc_target *target, ptrdiff_t displacement,
                                   fs_osc_step step, const void *outbound, void *inbound) {
    fs_engine_enter();
    fs_osc_peer *peer = target->peer;
    bool fits =
        fs_osc_fits_shortcut(peer, displacement, step.bytes, &step.address) && peer->shortcut.step;
    if (fits) {
        peer->shortcut.step(peer->shortcut.link, step, outbound, inbound);
        fs_osc_peer_mark_dirty(peer);
    }
    fs_engine_leave();
    return fits;
}

// The shortcut for an epoch's first put to a peer, which has a way from an earlier epoch. It may
// wait.
static inline bool fs_osc_try_reopened_shortcut(fs_osc_peer *peer, ptrdiff_t displacement,
                                                const void *data, size_t bytes) {
    return peer && !peer->is_open && peer->shortcut.offsets.high && displacement >= 0 &&
           fs_osc_peer_access(peer) == MPI_SUCCESS &&
           fs_osc_try_shortcut(peer, displacement, data, bytes);
}

// The mapped address of an element whose stripe this has locked; *stripe is to be unlocked.
FS_ALWAYS_INLINE bool fs_osc_lock_element(const fs_osc_target *target, ptrdiff_t displacement,
                                          size_t bytes, char **element, atomic_bool **stripe) {
    size_t offset;
    if (!fs_osc_fits(target, &target->accumulate_bytes, displacement, bytes, &offset)) return false;
    *element = (char *)(target->base + offset);
    *stripe = fs_stripe_at(target->locks, target->address + (uint32_t)offset);
    return FS_LIKELY(fs_stripe_try(*stripe));
}

// Applies an op to one element of a dense predefined type that allows it, in word mode.
// `comparand` is NULL except in a compare-and-swap, and `result` may be NULL.
bool fs_osc_try_word(const fs_osc_target *target, ptrdiff_t displacement, uint8_t type, fs_op op,
                     const void *origin, const void *comparand, void *result);

// Makes this thread's stores to mapped memory visible before anything that it does next. Loads and
// stores are not reordered across it; only a store followed by a load needs an instruction on x86.
// Returns whether there was a store.
FS_ALWAYS_INLINE bool fs_osc_fence(void) {
    if (!fs_osc_thread.has_stored) {
        atomic_thread_fence(memory_order_acq_rel);
        return false;
    }
#ifdef __x86_64__
    // An exchange is a full fence here. The compiler's fence takes 6 ns more, since it rewrites the
    // return address that the caller is about to load.
    (void)__atomic_exchange_n(&fs_osc_thread.has_stored, false, __ATOMIC_SEQ_CST);
    atomic_signal_fence(memory_order_seq_cst);
#else
    fs_osc_thread.has_stored = false;
    atomic_thread_fence(memory_order_seq_cst);
#endif
    return true;
}

// Users spin on flush and MPI_Win_sync, so every so often those poll and yield. One that follows no
// store is likelier to be such a spin, and counts for more.
FS_ALWAYS_INLINE bool fs_osc_spin_is_due(bool follows_store) {
    enum { AFTER_STORE = 1, AFTER_LOAD = 16 };
    return follows_store ? (fs_osc_thread.spin_credit -= AFTER_STORE) < 0
                         : (fs_osc_thread.spin_credit -= AFTER_LOAD) < 0;
}

// Whether an operation on mapped memory may give a request that is already finished: the epoch is a
// passive one. Users spin on such calls too.
FS_ALWAYS_INLINE bool fs_osc_may_finish_at_once(const fs_osc_target *target) {
    return atomic_load_explicit(&target->flushes_by_fence, memory_order_relaxed) &&
           !fs_osc_spin_is_due(fs_osc_thread.has_stored);
}

// The acquire pairs with the release by the thread that saw the last operation complete.
FS_ALWAYS_INLINE bool fs_osc_try_flush(const fs_osc_target *target) {
    return atomic_load_explicit(&target->flushes_by_fence, memory_order_acquire) &&
           !fs_osc_spin_is_due(fs_osc_fence());
}

#endif

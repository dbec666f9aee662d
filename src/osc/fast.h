// The fast paths: predefined types on mapped memory, with no lock and no call. Each either does the
// whole operation or does nothing, and then the slow path finds the route or the error.
#ifndef FS_OSC_FAST_H
#define FS_OSC_FAST_H

#include "osc/stripes.h"
#include "osc/window.h"

extern FS_INTERNAL _Thread_local struct fs_osc_thread_state {
    bool has_stored; // to mapped memory, since this thread's last fence
    int spin_credit; // see fs_osc_spin_is_due
} fs_osc_thread;

// With a larger unit the fast paths stay shut. No memory has 2^48 bytes, so offsets cannot
// overflow.
enum { FS_OSC_FAST_UNIT_MAX = 1 << 15 };

FS_ALWAYS_INLINE bool fs_osc_find_target(const fs_win *win, int rank, fs_osc_target **out) {
    if (FS_UNLIKELY(!win) || FS_UNLIKELY((unsigned)rank >= (unsigned)win->size)) return false;
    *out = &win->targets[(unsigned)rank];
    return true;
}

// Whether `bytes` (< 2^48) at a displacement lie within `limit`; then *offset is where.
FS_ALWAYS_INLINE bool fs_osc_fits(const fs_osc_target *target, const _Atomic size_t *limit,
                                  ptrdiff_t displacement, size_t bytes, size_t *offset) {
    size_t room = atomic_load_explicit(limit, memory_order_acquire);
    if (FS_UNLIKELY((size_t)displacement >= room)) return false;
    *offset = (size_t)displacement * target->unit;
    return FS_LIKELY(*offset + bytes <= room);
}

// The mapped address of an element whose stripe this has locked; *stripe is to be unlocked.
FS_ALWAYS_INLINE bool fs_osc_lock_element(const fs_osc_target *target, ptrdiff_t displacement,
                                          size_t bytes, char **element, atomic_bool **stripe) {
    size_t offset;
    if (!fs_osc_fits(target, &target->accumulate_bytes, displacement, bytes, &offset)) return false;
    *element = target->base + offset;
    *stripe = fs_stripe_at(target->locks, target->address + offset);
    return FS_LIKELY(fs_stripe_try(*stripe));
}

// Applies an op to one element of a dense predefined type that allows it, in word mode.
// `comparand` is NULL except in a compare-and-swap, and `result` may be NULL.
bool fs_osc_try_word(const fs_osc_target *target, ptrdiff_t displacement, uint8_t type, fs_op op,
                     const void *origin, const void *comparand, void *result);

// Makes this thread's stores to mapped memory visible before anything that it does next. Loads and
// stores are not reordered across it; only a store followed by a load needs an instruction on x86.
FS_ALWAYS_INLINE void fs_osc_fence(void) {
    if (fs_osc_thread.has_stored) {
        fs_osc_thread.has_stored = false;
        atomic_thread_fence(memory_order_seq_cst);
    } else {
        atomic_thread_fence(memory_order_acq_rel);
    }
}

// Users spin on flush and MPI_Win_sync, so every so often those poll and yield. One that follows no
// store is likelier to be such a spin, and counts for more.
FS_ALWAYS_INLINE bool fs_osc_spin_is_due(void) {
    enum { AFTER_STORE = 1, AFTER_LOAD = 16 };
    return (fs_osc_thread.spin_credit -= fs_osc_thread.has_stored ? AFTER_STORE : AFTER_LOAD) < 0;
}

FS_ALWAYS_INLINE bool fs_osc_try_flush(const fs_osc_target *target) {
    if (!atomic_load_explicit(&target->flushes_by_fence, memory_order_relaxed) ||
        fs_osc_spin_is_due())
        return false;
    fs_osc_fence();
    return true;
}

#endif

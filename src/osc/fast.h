// The fast paths: predefined types on mapped memory, with no lock and no call. Each either does the
// whole operation or does nothing, and then the slow path finds the route or the error.
#ifndef FS_OSC_FAST_H
#define FS_OSC_FAST_H

#include "osc/stripes.h"
#include "osc/window.h"

#include <string.h>

// Whether this thread has stored to mapped memory since its last fence.
extern FS_INTERNAL _Thread_local bool fs_osc_has_stored;
// Flushes left before this thread looks after other things. See fs_osc_spin_is_due.
extern FS_INTERNAL _Thread_local int fs_osc_spin_credit;

FS_ALWAYS_INLINE fs_osc_target *fs_osc_target_at(const fs_win *win, int rank) {
    return win && (unsigned)rank < (unsigned)win->size ? &win->targets[(unsigned)rank] : NULL;
}

// Whether `bytes` (> 0) at a displacement lie within `limit`; then *offset is where.
FS_ALWAYS_INLINE bool fs_osc_fits(const fs_osc_target *target, const _Atomic size_t *limit,
                                  ptrdiff_t displacement, size_t bytes, size_t *offset) {
    size_t room = atomic_load_explicit(limit, memory_order_acquire);
    return !__builtin_sub_overflow(room, bytes, &room) &&
           !__builtin_mul_overflow((size_t)displacement, target->unit, offset) && *offset <= room;
}

// The sizes of single elements become one move each.
FS_ALWAYS_INLINE void fs_osc_copy(void *to, const void *from, size_t bytes) {
    if (FS_LIKELY(bytes == 8))
        memmove(to, from, 8);
    else if (bytes == 4)
        memmove(to, from, 4);
    else
        memmove(to, from, bytes);
}

// Applies an op to an aligned element of 1, 2, 4 or 8 bytes with the CPU's atomics. `comparand`
// is NULL except in a compare-and-swap; `result` may be NULL.
void fs_osc_word_apply(void *word, uint8_t type, fs_op op, const void *origin,
                       const void *comparand, void *result);

static inline bool fs_osc_is_word(uintptr_t address, size_t bytes) {
    return bytes <= 8 && (bytes & (bytes - 1)) == 0 && (address & (bytes - 1)) == 0;
}

// One element of a dense predefined type, with an op that it allows.
FS_ALWAYS_INLINE bool fs_osc_try_element(fs_osc_target *target, ptrdiff_t displacement,
                                         uint8_t type, fs_op op, const void *origin,
                                         const void *comparand, void *result) {
    size_t bytes = fs_dense_sizes[type], offset;
    if (!fs_osc_fits(target, &target->accumulate_bytes, displacement, bytes, &offset)) return false;
    char *element = target->base + offset;
    if (FS_UNLIKELY(!target->locks)) {
        if (!fs_osc_is_word(target->address + offset, bytes)) return false;
        fs_osc_word_apply(element, type, op, origin, comparand, result);
        return true;
    }
    // An operand may share its buffer with the result.
    uint64_t old;
    if (bytes > sizeof old) return false;
    atomic_bool *stripe = fs_stripe_at(target->locks, target->address + offset);
    if (!fs_stripe_try(stripe)) return false;
    if (result) fs_osc_copy(&old, element, bytes);
    bool stores = comparand
                      ? (bytes == 8 ? !memcmp(&old, comparand, 8) : !memcmp(&old, comparand, bytes))
                      : op != FS_OP_NO_OP;
    if (stores) {
        comparand ? fs_osc_copy(element, origin, bytes)
                  : fs_kernel_for(op, type)(element, origin, 1);
        fs_osc_has_stored = true;
    }
    fs_stripe_unlock(stripe);
    if (result) fs_osc_copy(result, &old, bytes);
    return true;
}

// Makes this thread's stores to mapped memory visible before anything that it does next. Loads and
// stores are not reordered across it; only a store followed by a load needs an instruction on x86.
FS_ALWAYS_INLINE void fs_osc_fence(void) {
    if (fs_osc_has_stored) {
        fs_osc_has_stored = false;
        atomic_thread_fence(memory_order_seq_cst);
    } else {
        atomic_thread_fence(memory_order_acq_rel);
    }
}

// Users spin on flush and MPI_Win_sync, so every so often those poll and yield. One that follows no
// store is likelier to be such a spin, and counts for more.
FS_ALWAYS_INLINE bool fs_osc_spin_is_due(void) {
    enum { AFTER_STORE = 1, AFTER_LOAD = 16 };
    return (fs_osc_spin_credit -= fs_osc_has_stored ? AFTER_STORE : AFTER_LOAD) < 0;
}

FS_ALWAYS_INLINE bool fs_osc_try_flush(const fs_osc_target *target) {
    if (!atomic_load_explicit(&target->flushes_by_fence, memory_order_relaxed) ||
        fs_osc_spin_is_due())
        return false;
    fs_osc_fence();
    return true;
}

#endif

// The memory fences that MPI's synchronisation calls are made of. tests/mutation/fences.sh removes
// them one at a time, and expects a litmus test to fail.
#ifndef FS_CORE_FENCE_H
#define FS_CORE_FENCE_H

#include "core/base.h"

// No load or store moves across it, in either direction.
FS_ALWAYS_INLINE void fs_fence(void) {
#ifdef __x86_64__
    // A locked instruction is a full fence here. The compiler's own takes 6 ns more, since it
    // rewrites the return address that the caller is about to load. This word is the red zone's
    // last, so memcheck allows it, and it keeps its value.
    __asm__ volatile("lock orl $0, -128(%%rsp)" : : : "memory", "cc");
#else
    atomic_thread_fence(memory_order_seq_cst);
#endif
}

// The same, directly after an atomic read-modify-write. Only on x86 is that a full fence by itself:
// on Arm a later load may pass an earlier store, even if the operation is sequentially consistent.
FS_ALWAYS_INLINE void fs_fence_after_atomic(void) {
#ifdef __x86_64__
    atomic_signal_fence(memory_order_seq_cst);
#else
    atomic_thread_fence(memory_order_seq_cst);
#endif
}

#endif

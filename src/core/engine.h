// The engine lock guards all of the library's private state, unless a comment says otherwise. Every
// MPI call holds it, apart from the mapped fast paths, and gives it up while it waits or calls the
// user. It is recursive.
//
// It is a mutex, which most programs would take alone. So it can be reserved for one thread, which
// then enters by plain stores. Any other thread, such as the agent, breaks the reservation, and has
// the kernel run the fence that those stores left out. A quiet spell renews it.
#ifndef FS_CORE_ENGINE_H
#define FS_CORE_ENGINE_H

#include "core/base.h"

extern FS_INTERNAL _Thread_local struct fs_engine_thread_state {
    unsigned depth;
    bool has_reservation; // as far as it knows; if so, it is inside without the mutex
} fs_engine_thread;

extern FS_INTERNAL atomic_bool fs_engine_is_reserved; // changed only under the mutex
extern FS_INTERNAL atomic_uint fs_engine_is_occupied; // by the thread that has the reservation

void fs_engine_enter_by_mutex(void);
void fs_engine_leave_by_mutex(void);
void fs_engine_lose_reservation(void);

// Returns whether the reservation stands. With the barrier of a thread that breaks it, either that
// thread sees this store, or this load sees that thread's. The release pairs with its acquire.
FS_ALWAYS_INLINE bool fs_engine_set_occupied(bool is_occupied) {
    atomic_store_explicit(&fs_engine_is_occupied, is_occupied, memory_order_release);
    atomic_signal_fence(memory_order_seq_cst);
    return FS_LIKELY(atomic_load_explicit(&fs_engine_is_reserved, memory_order_acquire));
}

FS_ALWAYS_INLINE void fs_engine_enter(void) {
    if (FS_LIKELY(fs_engine_thread.depth++ == 0) &&
        (FS_UNLIKELY(!fs_engine_thread.has_reservation) || !fs_engine_set_occupied(true)))
        fs_engine_enter_by_mutex();
}

// Entering without any call, for a caller that would otherwise have to save its registers. Where
// the first holds, the second may follow. If that fails, the caller is not inside, but must still
// leave.
FS_ALWAYS_INLINE bool fs_engine_seems_reserved(void) {
    return FS_LIKELY(fs_engine_thread.depth == 0) && FS_LIKELY(fs_engine_thread.has_reservation);
}

FS_ALWAYS_INLINE bool fs_engine_enter_reserved(void) {
    fs_engine_thread.depth = 1;
    return fs_engine_set_occupied(true);
}

FS_ALWAYS_INLINE void fs_engine_leave(void) {
    if (FS_UNLIKELY(--fs_engine_thread.depth > 0)) return;
    if (FS_UNLIKELY(!fs_engine_thread.has_reservation))
        fs_engine_leave_by_mutex();
    else if (!fs_engine_set_occupied(false))
        fs_engine_lose_reservation();
}

// Gives up the lock around a blocking call, however deeply it is held, and takes it again.
unsigned fs_engine_suspend(void);
void fs_engine_resume(unsigned depth);

// From inside the engine: reservations will be for this thread, unless they are for another already
// or the kernel denies the barrier. It takes milliseconds once the process has a second thread.
void fs_engine_favour_caller(void);

// Whether another thread is blocked on the lock.
bool fs_engine_wanted(void);
// Whether a second thread may have taken it.
bool fs_engine_may_have_other_threads(void);

#endif

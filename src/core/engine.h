// The engine lock guards all of the library's private state, unless a comment says otherwise. Every
// MPI call holds it, apart from the mapped fast paths, and gives it up while it waits. It is
// recursive because user callbacks call MPI, and costs no atomic until a second thread can enter.
#ifndef FS_CORE_ENGINE_H
#define FS_CORE_ENGINE_H

#include "core/base.h"

extern FS_INTERNAL _Thread_local unsigned fs_engine_depth;
extern FS_INTERNAL atomic_bool fs_engine_is_shared;

// A futex mutex, inline because a put on the network takes it: a library's costs a third of that
// put.
enum { FS_ENGINE_FREE, FS_ENGINE_HELD, FS_ENGINE_CONTENDED };
extern FS_INTERNAL atomic_uint fs_engine_lock;
// Whether a thread sleeps in a wait. Any call may have made its condition true.
extern FS_INTERNAL bool fs_engine_has_sleepers;

void fs_engine_acquire_contended(void);
void fs_engine_wake_contender(void);
// Makes sleeping threads look at their conditions again.
void fs_wait_notify(void);

static inline bool fs_engine_try_acquire(void) {
    unsigned expected = FS_ENGINE_FREE;
    return atomic_compare_exchange_strong_explicit(&fs_engine_lock, &expected, FS_ENGINE_HELD,
                                                   memory_order_acquire, memory_order_relaxed);
}

static inline void fs_engine_acquire(void) {
    if (FS_UNLIKELY(!fs_engine_try_acquire())) fs_engine_acquire_contended();
}

static inline void fs_engine_release(void) {
    if (FS_UNLIKELY(atomic_exchange_explicit(&fs_engine_lock, FS_ENGINE_FREE,
                                             memory_order_release) == FS_ENGINE_CONTENDED))
        fs_engine_wake_contender();
}

// Relaxed: the flag is set before the thread that it announces can enter.
static inline bool fs_engine_shared(void) {
    return atomic_load_explicit(&fs_engine_is_shared, memory_order_relaxed);
}

static inline void fs_engine_enter(void) {
    if (fs_engine_depth++ == 0 && fs_engine_shared()) fs_engine_acquire();
}

// For a caller that has a slower way: it enters unless that would wait.
static inline bool fs_engine_try_enter(void) {
    if (fs_engine_depth == 0 && fs_engine_shared() && !fs_engine_try_acquire()) return false;
    fs_engine_depth++;
    return true;
}

static inline void fs_engine_leave(void) {
    if (--fs_engine_depth > 0 || !fs_engine_shared()) return;
    if (FS_UNLIKELY(fs_engine_has_sleepers)) fs_wait_notify();
    fs_engine_release();
}

// Gives up the lock around a blocking call, however deeply it is held, and takes it again.
unsigned fs_engine_suspend(void);
void fs_engine_resume(unsigned depth);

// Makes the lock real, for good. Called from inside the engine before another thread may enter.
void fs_engine_share(void);

#endif

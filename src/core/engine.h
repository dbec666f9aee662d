// The engine lock guards all of the library's private state, unless a comment says otherwise. Every
// MPI call holds it, apart from the mapped fast paths, and gives it up while it waits. It is
// recursive because user callbacks call MPI, and costs no atomic until a second thread can enter.
#ifndef FS_CORE_ENGINE_H
#define FS_CORE_ENGINE_H

#include "core/base.h"

extern FS_INTERNAL _Thread_local unsigned fs_engine_depth;
extern FS_INTERNAL atomic_bool fs_engine_is_shared;

void fs_engine_acquire(void);
void fs_engine_release_and_notify(void);

// Relaxed: the flag is set before the thread that it announces can enter.
static inline bool fs_engine_shared(void) {
    return atomic_load_explicit(&fs_engine_is_shared, memory_order_relaxed);
}

static inline void fs_engine_enter(void) {
    if (fs_engine_depth++ == 0 && fs_engine_shared()) fs_engine_acquire();
}

static inline void fs_engine_leave(void) {
    if (--fs_engine_depth == 0 && fs_engine_shared()) fs_engine_release_and_notify();
}

// Gives up the lock around a blocking call, however deeply it is held, and takes it again.
unsigned fs_engine_suspend(void);
void fs_engine_resume(unsigned depth);

// Makes the lock real, for good. Called from inside the engine before another thread may enter.
void fs_engine_share(void);

#endif

#include "core/engine.h"

#include "core/sleep.h"

#include <pthread.h>

_Thread_local unsigned fs_engine_depth;
atomic_bool fs_engine_is_shared;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_uint blocked_threads; // a hint, so relaxed

void fs_engine_acquire(void) {
    if (FS_LIKELY(pthread_mutex_trylock(&lock) == 0)) return;
    atomic_fetch_add_explicit(&blocked_threads, 1, memory_order_relaxed);
    pthread_mutex_lock(&lock);
    atomic_fetch_sub_explicit(&blocked_threads, 1, memory_order_relaxed);
}

// Any call may have made a sleeping thread's condition true.
void fs_engine_release_and_notify(void) {
    fs_wait_notify();
    pthread_mutex_unlock(&lock);
}

void fs_engine_share(void) {
    assert(fs_engine_depth > 0);
    if (fs_engine_shared()) return;
    pthread_mutex_lock(&lock);
    atomic_store_explicit(&fs_engine_is_shared, true, memory_order_relaxed);
}

unsigned fs_engine_suspend(void) {
    unsigned depth = fs_engine_depth;
    assert(depth > 0);
    fs_engine_depth = 0;
    if (fs_engine_shared()) pthread_mutex_unlock(&lock);
    return depth;
}

void fs_engine_resume(unsigned depth) {
    if (fs_engine_shared()) fs_engine_acquire();
    fs_engine_depth = depth;
}

bool fs_engine_wanted(void) {
    return atomic_load_explicit(&blocked_threads, memory_order_relaxed) != 0;
}

#include "core/engine.h"

#include "core/sleep.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

_Thread_local unsigned fs_engine_depth;
atomic_bool fs_engine_is_shared;

atomic_uint fs_engine_lock;
bool fs_engine_has_sleepers;

static atomic_uint blocked_threads; // a hint, so relaxed

void fs_engine_acquire_contended(void) {
    atomic_fetch_add_explicit(&blocked_threads, 1, memory_order_relaxed);
    while (atomic_exchange_explicit(&fs_engine_lock, FS_ENGINE_CONTENDED, memory_order_acquire) !=
           FS_ENGINE_FREE)
        syscall(SYS_futex, &fs_engine_lock, FUTEX_WAIT_PRIVATE, FS_ENGINE_CONTENDED, NULL);
    atomic_fetch_sub_explicit(&blocked_threads, 1, memory_order_relaxed);
}

void fs_engine_wake_contender(void) { syscall(SYS_futex, &fs_engine_lock, FUTEX_WAKE_PRIVATE, 1); }

void fs_engine_share(void) {
    assert(fs_engine_depth > 0);
    if (fs_engine_shared()) return;
    fs_engine_acquire();
    atomic_store_explicit(&fs_engine_is_shared, true, memory_order_relaxed);
}

unsigned fs_engine_suspend(void) {
    unsigned depth = fs_engine_depth;
    assert(depth > 0);
    fs_engine_depth = 0;
    if (fs_engine_shared()) fs_engine_release();
    return depth;
}

void fs_engine_resume(unsigned depth) {
    if (fs_engine_shared()) fs_engine_acquire();
    fs_engine_depth = depth;
}

bool fs_engine_wanted(void) {
    return atomic_load_explicit(&blocked_threads, memory_order_relaxed) != 0;
}

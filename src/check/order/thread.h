// What each of the program's threads knows to be past. Where the checker cannot see how threads
// synchronise, they all share one clock. Engine lock, unless a comment says otherwise.
#ifndef FS_CHECK_ORDER_THREAD_H
#define FS_CHECK_ORDER_THREAD_H

#include "check/memory/record.h"

typedef struct {
    fs_clock clock;
    fs_stamp own_end;       // of its loads and stores since it last made its clock known; or 0
    uint64_t polled_window; // the name of one whose memory it may be watching for an update; or 0
    fs_touch_log *log, **hooks_log; // the second is where the hooks keep the first
    bool has_called_mpi;
} fs_thread;

// The caller's. Without the lock, only a thread that is told apart may ask, and use it.
fs_thread *fs_thread_of_caller(void);
// NULL if the caller has none of its own yet.
fs_thread *fs_thread_if_apart(void);
void fs_threads_tell_apart(void);
// Whether one clock is all that the process has had.
bool fs_threads_are_one(void);

// The caller's, with its logged loads and stores recorded. Every event begins with this. It may
// wait.
fs_thread *fs_thread_now(void);
static inline void fs_thread_acquire(const fs_clock *clock) {
    fs_clock_join(&fs_thread_now()->clock, clock);
}
// For a thread that has made its clock known to another.
static inline void fs_thread_move_on(fs_thread *thread) {
    thread->own_end = thread->polled_window = 0;
}
// A copy of the caller's clock that may be sent to `rank`, or to anyone if that is -1. It waits
// until the accesses in it have been recorded. The caller clears it.
fs_clock fs_thread_release(int rank);

// A stamp for an end that comes after all that `known` has; 0 if there is none to be had.
fs_stamp fs_new_end(const fs_clock *known);
// A stamp for the present moment, which the thread knows.
fs_stamp fs_thread_stamp(fs_thread *thread);

// Notes that the thread has made a synchronisation call on the window.
void fs_thread_mark_synchronised(fs_checked_window *window);

// It is a store, after which the next owner of the memory need not be ordered after anything.
void fs_thread_free_memory(const fs_site *site, fs_span memory);

// Records that an MPI call loads or stores one of the program's buffers, as a send or a receive.
void fs_thread_use_buffer(const char *call, const fs_buffer *buffer, size_t bytes, bool stores);

#endif

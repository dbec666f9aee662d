// Between the engine lock, the sources, waiting threads and the agent. Private to core.
#ifndef FS_CORE_SLEEP_H
#define FS_CORE_SLEEP_H

#include "core/progress.h"

#include <time.h>

// For a loop that spins.
static inline void fs_relax_core(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

// Whether another thread is blocked on the lock.
bool fs_engine_wanted(void);
// Whether a second thread may have taken it.
bool fs_engine_has_company(void);

// Readable while a watched descriptor is.
int fs_progress_descriptor(void);
bool fs_progress_is_costly(void);
bool fs_progress_poll_in_wait(void);
bool fs_progress_poll_as_agent(void);
// Raises `asleep`, a flag in this rank's mailbox, then asks the sources how long they can rest.
fs_rest fs_progress_arm(atomic_bool *asleep);

// For a thread that waits: looks for lost peers, if that is due.
enum { FS_INSPECTION_INTERVAL_S = 1 };
void fs_progress_inspect(uint64_t now_ns);

// How long to rest after `idle_ns` without work: in `storage`, or NULL for no limit.
const struct timespec *fs_rest_limit(fs_rest rest, uint64_t idle_ns, struct timespec *storage);

int fs_wait_init(void);
void fs_wait_finalize(void);

// A waiting user thread serves the sources itself between these two.
void fs_agent_relieve(void);
void fs_agent_resume(void);
void fs_agent_finalize(void);

#endif

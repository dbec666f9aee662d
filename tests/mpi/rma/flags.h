// Flags by which ranks tell each other how far they are. They have a window of their own, so they
// take no part in the locks under test, and a rank can wait for one without calling MPI.
#ifndef FS_TESTS_FLAGS_H
#define FS_TESTS_FLAGS_H

#include "windows.h"

enum { FLAGS = 4 };

static window flags;

static inline void flags_open(void) {
    flags = window_open(ALLOCATED, FLAGS * sizeof(int64_t));
    MPI_Win_lock_all(MPI_MODE_NOCHECK, flags.win);
}

static inline void flags_close(void) {
    MPI_Win_unlock_all(flags.win);
    window_close(&flags);
}

// These two make no call to MPI. They race with the agent, as the unified model allows.
__attribute__((no_sanitize("thread"))) static inline int64_t own_flag(int flag) {
    return ((volatile int64_t *)flags.base)[flag];
}

__attribute__((no_sanitize("thread"))) static inline void own_flag_set(int flag) {
    ((volatile int64_t *)flags.base)[flag] = 1;
}

static inline void sleep_until_flag(int flag, int64_t at_least) {
    while (own_flag(flag) < at_least) usleep(100);
}

static inline void flag_add(int target, int flag, int64_t amount) {
    fetch_and_flush(&flags, target, flag * sizeof(int64_t), MPI_SUM, amount);
}

static inline int64_t flag_read(int target, int flag) {
    return fetch_and_flush(&flags, target, flag * sizeof(int64_t), MPI_NO_OP, 0);
}

// Collective.
static inline void flags_clear(void) {
    settle(flags.win);
    for (int flag = 0; flag < FLAGS; flag++)
        fetch_and_flush(&flags, rank, flag * sizeof(int64_t), MPI_REPLACE, 0);
    settle(flags.win);
}

#endif

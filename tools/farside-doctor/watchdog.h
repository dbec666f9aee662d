// A thread that bounds every wait. MPI cannot cancel a call that is stuck on a dead link, so the
// main thread is then left behind for good, and a new thread finishes this rank's part.
#ifndef DOCTOR_WATCHDOG_H
#define DOCTOR_WATCHDOG_H

#include "facts.h"

// Neither handler returns. The first runs in place of the main thread.
typedef struct {
    void (*take_over)(void);
    void (*launcher_is_silent)(const char *awaited, double waited_s);
} watchdog_handlers;

// From the main thread. Returns 0 or an errno value.
int watchdog_start(watchdog_handlers handlers);

// Each of these four says what the caller does from now on, and is called without the engine lock.
// In a main thread that has been left behind, they do not return.
void watch_link(const char *activity, int peer_node); // or NOBODY
void watch_collective(const char *activity);
void watch_launcher(const char *awaited);
void watch_nothing(void);

// Leaves the main thread behind, with the cause, if an MPI call that it made has failed.
void watchdog_check(int mpi_error);

// Handlers for fs_on_fatal and fs_on_lost_peer, which treat those as a failure of this rank's.
void watchdog_hear_fatal(const char *cause);
void watchdog_hear_lost_peer(int peer, const char *cause);

// The first failure, if there has been one.
failure_facts watchdog_failure(void);

#endif

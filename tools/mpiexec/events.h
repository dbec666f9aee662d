// The event loop.
#ifndef MPIEXEC_EVENTS_H
#define MPIEXEC_EVENTS_H

#include "core/base.h"

// Embed it, and use FS_CONTAINER to get back.
typedef struct watch {
    int descriptor; // -1 once closed
    void (*readable)(struct watch *self);
} watch;

void watch_start(watch *watched, int descriptor, void (*readable)(watch *self));
void watch_close(watch *watched);

// Waits at most this long, or for ever if it is negative, and handles what is ready.
void events_dispatch(int timeout_ms);

#endif

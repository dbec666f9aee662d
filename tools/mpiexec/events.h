// The event loop.
#ifndef MPIEXEC_EVENTS_H
#define MPIEXEC_EVENTS_H

#include "core/base.h"

#include <sys/queue.h>

// Embed these, and use FS_CONTAINER to get back.
typedef struct watch {
    int descriptor; // -1 once closed
    void (*ready)(struct watch *self);
    uint32_t awaited; // EPOLLIN or EPOLLOUT
    bool is_active;
} watch;

typedef struct timeout {
    uint64_t due_ns; // 0 unless it is set
    void (*expired)(struct timeout *self);
    TAILQ_ENTRY(timeout) link;
} timeout;

// Calls `ready` while the descriptor is readable.
void watch_start(watch *watched, int descriptor, void (*ready)(watch *self));
// The same while it is writable. This watch begins paused.
void watch_prepare_writing(watch *watched, int descriptor, void (*ready)(watch *self));
void watch_pause(watch *watched);
void watch_resume(watch *watched);
void watch_close(watch *watched);

// Calls `expired` once, after this long. It replaces an earlier setting.
void timeout_set(timeout *timer, uint64_t milliseconds, void (*expired)(timeout *self));
void timeout_cancel(timeout *timer);
static inline bool timeout_is_set(const timeout *timer) { return timer->due_ns != 0; }

// Waits until something is ready or due, and handles it.
void events_dispatch(void);

#endif

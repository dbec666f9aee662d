// Waits during start-up. One that lasts says what it is for, and FARSIDE_START_TIMEOUT ends it.
#ifndef FS_CORE_STARTUP_H
#define FS_CORE_STARTUP_H

#include "core/base.h"

// Waits are watched only between these two.
void fs_startup_begin(void);
void fs_startup_end(void);

// How long start-up may wait before that is worth a message.
int fs_startup_patience_s(void);

typedef struct {
    const char *awaited; // completes "waiting for"
    // The rest is private, and starts as zero.
    uint64_t began_ns;
    bool is_reported;
} fs_startup_wait;

// A wait calls this when it begins, and then at least once a second.
void fs_startup_still_waiting(fs_startup_wait *wait);
// Waits until `descriptor` is readable.
void fs_startup_await_input(fs_startup_wait *wait, int descriptor);

#endif

// Keeps the rest of the process off pages while they are exchanged.
#ifndef FS_OSC_WINDOW_REMAP_GUARD_H
#define FS_OSC_WINDOW_REMAP_GUARD_H

#include "osc/window/remap/remap.h"

#include <signal.h>

typedef struct {
    int faults; // a userfaultfd, or -1 if there is no other thread
    sigset_t signals;
} fs_guard;

// Until it is lifted, signals wait, and a thread that stores to the pages sleeps; then it stores to
// their successors. If they are anonymous, so does one that finds them gone. Such a thread may hold
// any lock, so the caller makes only system calls meanwhile. Returns false if the system denies it.
bool fs_guard_place(fs_guard *guard, fs_span pages, bool are_anonymous);
void fs_guard_lift(fs_guard *guard);

#endif

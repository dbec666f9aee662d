#include "core/in_flight.h"

#include "core/wait.h"

#include <sched.h>

#define FORBIDDEN ((size_t)1 << 63)

static _Atomic size_t count;
bool fs_user_pages_are_moved;

// Whoever forbids holds the engine lock, so only a thread without that lock can have to wait.
void fs_in_flight_add(size_t buffers) {
    if (buffers == 0) return;
    for (size_t seen = atomic_fetch_add(&count, buffers); seen & FORBIDDEN;
         seen = atomic_load(&count))
        sched_yield();
}

void fs_in_flight_remove(size_t buffers) {
    if (buffers > 0) atomic_fetch_sub(&count, buffers);
}

void fs_in_flight_forbid(void) {
    // Not inside the wait, whose end may start a transfer.
    while (!atomic_compare_exchange_strong(&count, &(size_t){0}, FORBIDDEN))
        FS_POLL_UNTIL(atomic_load(&count) == 0);
}

void fs_in_flight_allow(void) { atomic_fetch_sub(&count, FORBIDDEN); }

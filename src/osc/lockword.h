// A word that keeps two sides apart, readers and writers, using only fetch-and-add and
// compare-and-swap, so that a CPU or a NIC can work it. Every user of one word uses the same.
#ifndef FS_OSC_LOCKWORD_H
#define FS_OSC_LOCKWORD_H

#include "osc/window.h"

typedef struct {
    _Atomic uint64_t *local; // for the CPU; or NULL, for the NIC to work the lock word of `peer`
    fs_osc_peer *peer;
    bool writers_share; // writers keep out only readers
} fs_lockword;

// One attempt. It waits only for the NIC. *wanted_ns is 0 before a caller's first attempt.
bool fs_lockword_try(const fs_lockword *word, bool writer, uint64_t *wanted_ns);
// With the NIC, it is complete once the peer's network link is.
void fs_lockword_leave(const fs_lockword *word, bool writer);

#endif

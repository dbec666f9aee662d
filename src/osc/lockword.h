// A word that keeps two sides apart, readers and writers, using only fetch-and-add and
// compare-and-swap, so that a CPU or a NIC can work it. Every user of one word uses the same.
#ifndef FS_OSC_LOCKWORD_H
#define FS_OSC_LOCKWORD_H

#include "osc/window.h"

#define FS_READER ((uint64_t)1)
#define FS_WRITER ((uint64_t)1 << 31)
#define FS_OVERDUE ((uint64_t)1 << 61) // someone has waited long: the others give way
#define FS_WANTED ((uint64_t)1 << 62)  // a writer waits for readers: new ones give way
#define FS_READERS (FS_WRITER - FS_READER)
#define FS_WRITERS (FS_OVERDUE - FS_WRITER)

// A CPU's shortcut: enters a word in which nobody is but `company`, or leaves it as it was.
static inline bool fs_lockword_enter_among(_Atomic uint64_t *word, uint64_t unit,
                                           uint64_t company) {
    if (FS_LIKELY((atomic_fetch_add(word, unit) & ~company) == 0)) return true;
    atomic_fetch_sub(word, unit);
    return false;
}

typedef struct {
    _Atomic uint64_t *local; // for the CPU; or NULL, for the NIC to work the lock word of `peer`
    fs_osc_peer *peer;
} fs_lockword;

// One attempt. It waits only for the NIC. *wanted_ns is 0 before a caller's first attempt.
bool fs_lockword_try(const fs_lockword *word, bool writer, uint64_t *wanted_ns);
// With the NIC, it is complete once the peer's network link is.
void fs_lockword_leave(const fs_lockword *word, bool writer);

#endif

// A reader/writer lock whose waiters all get their turn. It needs only fetch-and-add and reads, so
// that a CPU or a NIC can work it. Every user of one lock uses the same of the two.
//
// A reader counts itself in, and stays counted while a writer holds the lock, so it waits for that
// one writer alone. A writer that finds the lock taken draws a ticket. When its ticket is served it
// claims the lock, which holds back newcomers as hold_back.h says. A reader gives way only to the
// claim that stood when it came.
#ifndef FS_OSC_SYNC_RWLOCK_H
#define FS_OSC_SYNC_RWLOCK_H

#include "osc/sync/state.h"

// The state word counts readers, writers, and how often a claim has been raised or lowered.
#define FS_READER ((uint64_t)1)
#define FS_WRITER ((uint64_t)1 << 24)
#define FS_CLAIM ((uint64_t)1 << 48)
#define FS_READERS (FS_WRITER - FS_READER)
#define FS_WRITERS (FS_CLAIM - FS_WRITER)

// What a holder has added to the state word, and takes away again to leave.
static inline uint64_t fs_rwlock_unit(bool is_writer) { return is_writer ? FS_WRITER : FS_READER; }

static inline void fs_rwlock_leave(fs_rwlock *lock, bool is_writer) {
    atomic_fetch_sub(&lock->words[FS_RWLOCK_STATE], fs_rwlock_unit(is_writer));
}

// A CPU's shortcut: enters a lock that nobody holds against it or claims, or leaves it as it was.
FS_ALWAYS_INLINE bool fs_rwlock_enter_if_free(fs_rwlock *lock, bool is_writer) {
    uint64_t seen = atomic_fetch_add(&lock->words[FS_RWLOCK_STATE], fs_rwlock_unit(is_writer));
    if (FS_LIKELY(!(seen & (FS_WRITERS | FS_CLAIM | (is_writer ? FS_READERS : 0))))) return true;
    fs_rwlock_leave(lock, is_writer);
    return false;
}

uint64_t fs_rwlock_fetch_add_by_cpu(fs_rwlock_attempt *self, fs_rwlock_word word, uint64_t amount);

// Returns whether the caller now holds the lock. It waits only if `fetch_add` does.
bool fs_rwlock_try(fs_rwlock_attempt *attempt, uint64_t now_ns);

#endif

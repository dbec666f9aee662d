// Order that passes through a target's memory. An origin deposits its clock there before it updates
// a word or frees a lock, and whoever has read the word or taken the lock collects it. Engine lock.
#ifndef FS_CHECK_ORDER_DEPOSITS_H
#define FS_CHECK_ORDER_DEPOSITS_H

#include "check/window.h"
#include "core/span.h"

typedef struct {
    enum { FS_ON_MEMORY, FS_ON_SHARED_LOCK, FS_ON_EXCLUSIVE_LOCK } kind;
    fs_window_range range; // of memory
} fs_deposit_place;

// Both wait for the target. The first returns when any later collection will see the clock.
void fs_deposit(const fs_checked_target *target, fs_deposit_place place, const fs_clock *clock);
void fs_collect(const fs_checked_target *target, const fs_deposit_place *places, size_t count,
                fs_clock *into);

// These are for this rank's own memory. The first comes after fs_notes_catch_up.
void fs_collect_here(fs_span memory, fs_clock *into);
void fs_deposits_erase(fs_span memory);

void fs_deposits_open(void);
void fs_deposits_close(void);

#endif

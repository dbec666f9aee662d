// The ends of this rank's operations, and what a thread learns when they complete. Engine lock.
#ifndef FS_CHECK_CALLS_COMPLETION_H
#define FS_CHECK_CALLS_COMPLETION_H

#include "check/window.h"

// ---- Ends, which a completion of that kind will show to be past

// Operations that nothing tells apart share one.
fs_stamp fs_shared_end(fs_checked_target *target, fs_completion_kind kind, const fs_clock *known);
// One that can become known by itself: through a request, a notice or an atomic's value.
fs_stamp fs_own_end(fs_checked_target *target, fs_completion_kind kind, const fs_clock *known);
// Notices on one counter are taken in order, so theirs can follow one another.
fs_stamp fs_notice_end(fs_checked_target *target, fs_completion_kind kind, int counter,
                       const fs_clock *known);
// Counts an accumulate that begins knowing `known`. Returns whether it comes after so many others
// with the same knowledge that they are a burst, whose end is then the target's `burst.end`.
bool fs_joins_burst(fs_checked_target *target, const fs_clock *known);
// Later operations on the target come after those so far.
void fs_order_ends(fs_checked_target *target);

// ---- Atomics that fetch, whose completion brings what the range's writers knew

void fs_expect_fetch(fs_checked_target *target, fs_window_range range);
void fs_complete_fetch(fs_checked_target *target, fs_window_range range);

// ---- Completion. The first of each pair comes before the engine's call, and the second after it.

void fs_target_return_buffers(fs_checked_target *target);
void fs_target_complete(fs_checked_target *target, fs_completion_kind kind);

void fs_window_return_buffers(fs_checked_window *window);
void fs_window_complete(fs_checked_window *window, fs_completion_kind kind);

// After a completion that ends the epoch for all threads; or for a window that is never freed.
void fs_target_end_epoch(fs_checked_target *target);
void fs_window_end_epoch(fs_checked_window *window);

#endif

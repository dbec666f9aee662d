// Takes each access to the history of the rank that owns its memory, and reports what it meets.
// Engine lock. Nothing here waits.
#ifndef FS_CHECK_MEMORY_RECORD_H
#define FS_CHECK_MEMORY_RECORD_H

#include "check/window.h"
#include "hooks/tap.h"

// An access with what lay in the past when it began.
typedef struct {
    fs_access access;
    const fs_clock *known;
} fs_timed_access;

// The first `bytes` of a buffer that lies at a displacement in a target's window.
void fs_record_on_target(const fs_timed_access *timed, const fs_checked_target *target,
                         ptrdiff_t displacement, const fs_buffer *buffer, size_t bytes);
void fs_record_lock(const fs_timed_access *timed, const fs_checked_target *target);
// It comes before the first access with a burst's end, and again after the last.
void fs_record_burst(const fs_checked_target *target, fs_stamp end);

// These take this process's addresses.
void fs_record_buffer(const fs_timed_access *timed, const fs_buffer *buffer, size_t bytes);
void fs_record_runs(const fs_timed_access *timed, uintptr_t base, const fs_run *runs, size_t count);

// ---- Which memory matters

void fs_watch(fs_span memory);
bool fs_is_watched(fs_span memory);
// From the lowest byte of a buffer to its highest; empty if it has none.
fs_span fs_span_of_buffer(const fs_buffer *buffer);

// Another rank's part of a window, where the program can load and store it.
typedef struct {
    fs_span memory;
    fs_checked_target *owner;
} fs_alias;

void fs_alias_add(fs_alias alias);
void fs_aliases_drop(const fs_checked_window *window);
// The lowest that overlaps `memory`, or NULL. It lasts until the next wait.
const fs_alias *fs_alias_in(fs_span memory);

// `filter` may be NULL.
void fs_records_open(fs_page_filter *filter);
void fs_records_close(void);

#endif

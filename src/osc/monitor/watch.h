// Watching the program's calls, to count them or to explain a stall. Calls are watched while
// fs_wait_observer is set. Engine lock.
#ifndef FS_OSC_MONITOR_WATCH_H
#define FS_OSC_MONITOR_WATCH_H

#include "osc/monitor/blocked.h"
#include "osc/monitor/ledger.h"

void fs_osc_watch_init(void);
// This thread begins a call. `name` is static, and is only ever printed. `win` may be NULL.
void fs_osc_watch_call(const char *name, fs_sync kind, const fs_win *win);
// It ends a call whose kind is not FS_SYNC_OTHER.
void fs_osc_watch_return(void);

// The name of this thread's call, and a number that changes with each call of any thread.
const char *fs_osc_watched_call(void);
uint64_t fs_osc_watched_calls(void);

// Runs as a step of a wait, each time that a call has waited for another second. Usually NULL.
extern FS_INTERNAL void (*fs_osc_on_long_wait)(void);

// From the `step` of a wait's observer: what this thread's call waits for. `call` is NULL in the
// list if the call began before the watching did. The caller ends with fs_awaited_clear.
fs_awaited_list fs_osc_list_awaited(void);

#endif

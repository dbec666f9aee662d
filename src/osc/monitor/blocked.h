// Finding what a blocked call waits for.
#ifndef FS_OSC_MONITOR_BLOCKED_H
#define FS_OSC_MONITOR_BLOCKED_H

#include "comm/awaited.h"
#include "osc/monitor/counts.h"

// For a wait's observer. `win` is the call's window, or NULL.
void fs_osc_list_causes(fs_sync kind, fs_win *win, fs_awaited_list *list);

// Who holds a target's lock, as far as this rank can see without asking: only on its own node, and
// only where CPUs work the locks.
typedef struct {
    int writer;    // the exclusive holder's rank in the window, or -1
    int readers;   // by shared locks
    int lock_alls; // by MPI_Win_lock_all, if the window is on one node
} fs_lock_holders;

// `rank` is the target's in the window.
fs_lock_holders fs_win_lock_holders(fs_win *win, int rank);

#endif

// The window engine, as the layers above see it: the life of a window, and the headers of the rooms
// that they call.
#ifndef FS_OSC_OSC_H
#define FS_OSC_OSC_H

#include "osc/access/access.h"
#include "osc/components.h"
#include "osc/hostile/hostile.h"
#include "osc/sync/flush.h"
#include "osc/sync/sync.h"
#include "osc/window/dynamic.h"
#include "osc/window/window.h"

void fs_osc_init(void);
// Ends what needs the peers' help, so it comes before the job's last barrier.
int fs_osc_settle(void);
void fs_osc_finalize(void);

typedef struct {
    int flavor; // an MPI_WIN_FLAVOR_ value
    void *base; // of a created window
    size_t bytes, unit;
    const fs_info *info;
    int status; // of the caller's checks on these: a rank with bad arguments still takes part
    bool only_accumulates;    // those go by message between nodes, so no network library need start
    uintptr_t return_address; // of the call that makes it, or 0
} fs_win_plan;

// Collective, and fails on every rank or on none.
int fs_win_create(fs_comm *comm, const fs_win_plan *plan, fs_win **out);
// Local, for a window that fs_win_quiesce has left unused.
void fs_win_destroy(fs_win *win);

// Where a rank's memory is mapped here; no bytes if it is not. `rank` may be MPI_PROC_NULL.
int fs_win_shared_query(fs_win *win, int rank, void **base, size_t *bytes, size_t *unit);

#endif

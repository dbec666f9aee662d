// The window engine, as the layers above see it. Ranks are the window's, and already in range.
#ifndef FS_OSC_OSC_H
#define FS_OSC_OSC_H

#include "comm/comm.h"
#include "comm/request.h"
#include "core/select.h"
#include "osc/operation.h"

typedef struct fs_win fs_win;

extern const fs_framework fs_osc_framework;

void fs_osc_init(void);
// Ends what needs the peers' help, so it comes before the job's last barrier.
int fs_osc_settle(void);
void fs_osc_finalize(void);

// ---- Life. Creating is collective, and fails on every rank or on none.

typedef struct {
    int flavor; // an MPI_WIN_FLAVOR_ value
    void *base; // of a created window
    size_t bytes, unit;
    const fs_info *info;
    int status; // of the caller's checks on these: a rank with bad arguments still takes part
} fs_win_plan;

int fs_win_create(fs_comm *comm, const fs_win_plan *plan, fs_win **out);
// Local: whether this rank's epochs allow the window to be freed.
int fs_win_check_idle(const fs_win *win);
// Returns when no rank uses the window any more. Destroying it is then local.
int fs_win_quiesce(fs_win *win);
void fs_win_destroy(fs_win *win);

int fs_win_attach(fs_win *win, void *base, size_t bytes);
int fs_win_detach(fs_win *win, const void *base);

// Where a rank's memory is mapped here; no bytes if it is not. `rank` may be MPI_PROC_NULL.
int fs_win_shared_query(fs_win *win, int rank, void **base, size_t *bytes, size_t *unit);

void fs_win_set_hints(fs_win *win, const fs_info *info);
// The hints in force, in a table that the caller owns.
fs_info *fs_win_hints(const fs_win *win);
// Reads mpi_minimum_memory_alignment, which MPI_Alloc_mem takes too.
int fs_hint_alignment(const fs_info *info, size_t *out);

// ---- Operations. The target buffer's base is filled in from `displacement`.

int fs_win_issue(fs_win *win, int rank, ptrdiff_t displacement, fs_osc_operation *operation);
// The same, with a request that finishes when the operation is complete here.
int fs_win_issue_tracked(fs_win *win, int rank, ptrdiff_t displacement, fs_osc_operation *operation,
                         fs_request **out);

// ---- Notices and order

enum { FS_OSC_COUNTERS = 32 };

// Issues an operation, and raises one of the target's counters once that has taken effect.
int fs_win_issue_notifying(fs_win *win, int rank, ptrdiff_t displacement,
                           fs_osc_operation *operation, unsigned counter);
// Both take `count` from one of this rank's counters: one when it has that many, one if it has.
void fs_win_await_notices(fs_win *win, unsigned counter, uint64_t count);
bool fs_win_test_notices(fs_win *win, unsigned counter, uint64_t count);

// Later operations on the target take effect after those issued so far.
int fs_win_order(fs_win *win, int rank);

// ---- Synchronisation

typedef enum { FS_COMPLETE_LOCALLY, FS_COMPLETE_REMOTELY } fs_win_completion;

int fs_win_fence(fs_win *win, int assertions);

int fs_win_post(fs_win *win, fs_group *origins, int assertions);
int fs_win_start(fs_win *win, fs_group *targets, int assertions);
int fs_win_complete(fs_win *win);
int fs_win_wait(fs_win *win);
int fs_win_test(fs_win *win, bool *finished);

int fs_win_lock(fs_win *win, int rank, bool exclusive, int assertions);
int fs_win_unlock(fs_win *win, int rank);
int fs_win_lock_all(fs_win *win, int assertions);
int fs_win_unlock_all(fs_win *win);
int fs_win_flush(fs_win *win, int rank, fs_win_completion completion);
int fs_win_flush_all(fs_win *win, fs_win_completion completion);
void fs_win_sync(void);

#endif

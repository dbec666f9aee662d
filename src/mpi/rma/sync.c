// The synchronisation calls of windows.
#include "mpi/rma/win.h"

#include "check/calls/epochs.h"
#include "check/check.h"
#include "mpi/comm/group.h"
#include "mpi/rma/call.h"
#include "osc/sync/lock_fast.h"
#include "osc/window/memcheck.h"

// The engine's function, or the checker's that takes its place.
#define EITHER(plain, checked) (FS_UNLIKELY(fs_check_is_on) ? (checked) : (plain))

// Ends a call after which other ranks' stores may be seen.
static inline int synchronised(fs_win *win, int status) {
    fs_win_tell_memcheck(win);
    return status;
}

// These are inlined, so that both calls are direct.
FS_ALWAYS_INLINE int on_window(MPI_Win handle, int (*plain)(fs_win *), int (*checked)(fs_win *)) {
    fs_win *win;
    FS_TRY(fs_win_from(handle, &win));
    return synchronised(win, EITHER(plain(win), checked(win)));
}

FS_ALWAYS_INLINE int asserting(MPI_Win handle, int assertions, int (*plain)(fs_win *, int),
                               int (*checked)(fs_win *, int)) {
    fs_win *win;
    FS_TRY(fs_win_from(handle, &win));
    return synchronised(win, EITHER(plain(win, assertions), checked(win, assertions)));
}

typedef int group_call(fs_win *win, fs_group *group, int assertions);

FS_ALWAYS_INLINE int with_group(MPI_Win handle, MPI_Group group_handle, int assertions,
                                group_call *plain, group_call *checked) {
    fs_win *win;
    fs_group *group;
    FS_TRY(fs_win_from(handle, &win));
    FS_TRY(fs_group_from(group_handle, &group));
    return synchronised(win,
                        EITHER(plain(win, group, assertions), checked(win, group, assertions)));
}

FS_PROFILED(MPI_Win_fence);
int PMPI_Win_fence(int assertions, MPI_Win win) {
    return FS_RMA_CALL("MPI_Win_fence", FS_SYNC_FENCE, win,
                       asserting(win, assertions, fs_win_fence, fs_checked_fence));
}

FS_PROFILED(MPI_Win_post);
int PMPI_Win_post(MPI_Group group, int assertions, MPI_Win win) {
    return FS_RMA_CALL("MPI_Win_post", FS_SYNC_POST, win,
                       with_group(win, group, assertions, fs_win_post, fs_checked_post));
}

FS_PROFILED(MPI_Win_start);
int PMPI_Win_start(MPI_Group group, int assertions, MPI_Win win) {
    return FS_RMA_CALL("MPI_Win_start", FS_SYNC_START, win,
                       with_group(win, group, assertions, fs_win_start, fs_checked_start));
}

FS_PROFILED(MPI_Win_complete);
int PMPI_Win_complete(MPI_Win win) {
    return FS_RMA_CALL("MPI_Win_complete", FS_SYNC_COMPLETE, win,
                       on_window(win, fs_win_complete, fs_checked_complete));
}

FS_PROFILED(MPI_Win_wait);
int PMPI_Win_wait(MPI_Win win) {
    return FS_RMA_CALL("MPI_Win_wait", FS_SYNC_WAIT, win,
                       on_window(win, fs_win_wait, fs_checked_wait));
}

static int test(MPI_Win handle, int *flag) {
    fs_win *win;
    bool finished;
    FS_TRY(fs_win_from(handle, &win));
    FS_CHECK_POINTER(flag);
    FS_TRY(EITHER(fs_win_test(win, &finished), fs_checked_test(win, &finished)));
    *flag = finished;
    return synchronised(win, MPI_SUCCESS);
}

FS_PROFILED(MPI_Win_test);
int PMPI_Win_test(MPI_Win win, int *flag) { return FS_CALL(win, test(win, flag)); }

static int target_of(MPI_Win handle, int rank, fs_win **win) {
    FS_TRY(fs_win_from(handle, win));
    return fs_win_check_rank(*win, rank);
}

static int lock(int lock_type, int rank, int assertions, MPI_Win handle) {
    fs_win *win;
    FS_TRY(target_of(handle, rank, &win));
    if (lock_type != MPI_LOCK_EXCLUSIVE && lock_type != MPI_LOCK_SHARED)
        return fs_error(MPI_ERR_LOCKTYPE,
                        "lock type %d is neither MPI_LOCK_EXCLUSIVE nor MPI_LOCK_SHARED",
                        lock_type);
    if (rank == MPI_PROC_NULL) return MPI_SUCCESS;
    bool is_exclusive = lock_type == MPI_LOCK_EXCLUSIVE;
    return synchronised(win, EITHER(fs_win_lock(win, rank, is_exclusive, assertions),
                                    fs_checked_lock(win, rank, is_exclusive, assertions)));
}

// For a call that may skip its checks and whatever watches them: the window, if it has this rank.
FS_ALWAYS_INLINE fs_win *unwatched_window(MPI_Win handle, int rank) {
    fs_win *win = fs_handle_find(FS_KIND_WIN, handle);
    return FS_LIKELY(win && (unsigned)rank < (unsigned)win->size && !fs_wait_observer &&
                     !fs_check_is_on && !fs_memcheck_is_on)
               ? win
               : NULL;
}

static FS_NOINLINE int lock_checked(int lock_type, int rank, int assertions, MPI_Win win) {
    return FS_RMA_CALL("MPI_Win_lock", FS_SYNC_LOCK, win, lock(lock_type, rank, assertions, win));
}

static FS_NOINLINE int leave_and_lock(int lock_type, int rank, MPI_Win win) {
    fs_engine_leave();
    return lock_checked(lock_type, rank, 0, win);
}

FS_PROFILED(MPI_Win_lock);
int PMPI_Win_lock(int lock_type, int rank, int assertions, MPI_Win win) {
    if (FS_UNLIKELY(assertions ||
                    (lock_type != MPI_LOCK_EXCLUSIVE && lock_type != MPI_LOCK_SHARED) ||
                    !fs_engine_seems_reserved()))
        return lock_checked(lock_type, rank, assertions, win);
    fs_win *found = fs_engine_enter_reserved() ? unwatched_window(win, rank) : NULL;
    if (!found || !fs_win_try_lock(found, rank, lock_type == MPI_LOCK_EXCLUSIVE))
        return leave_and_lock(lock_type, rank, win);
    fs_engine_leave();
    return MPI_SUCCESS;
}

static int unlock(int rank, MPI_Win handle) {
    fs_win *win;
    FS_TRY(target_of(handle, rank, &win));
    if (rank == MPI_PROC_NULL) return MPI_SUCCESS;
    return EITHER(fs_win_unlock(win, rank), fs_checked_unlock(win, rank));
}

static FS_NOINLINE int unlock_checked(int rank, MPI_Win win) {
    return FS_RMA_CALL("MPI_Win_unlock", FS_SYNC_UNLOCK, win, unlock(rank, win));
}

static FS_NOINLINE int leave_and_unlock(int rank, MPI_Win win) {
    fs_engine_leave();
    return unlock_checked(rank, win);
}

FS_PROFILED(MPI_Win_unlock);
int PMPI_Win_unlock(int rank, MPI_Win win) {
    if (!fs_engine_seems_reserved()) return unlock_checked(rank, win);
    fs_win *found = fs_engine_enter_reserved() ? unwatched_window(win, rank) : NULL;
    if (!found || !fs_win_try_unlock(found, rank)) return leave_and_unlock(rank, win);
    fs_engine_leave();
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Win_lock_all);
int PMPI_Win_lock_all(int assertions, MPI_Win win) {
    return FS_RMA_CALL("MPI_Win_lock_all", FS_SYNC_LOCK, win,
                       asserting(win, assertions, fs_win_lock_all, fs_checked_lock_all));
}

FS_PROFILED(MPI_Win_unlock_all);
int PMPI_Win_unlock_all(MPI_Win win) {
    return FS_RMA_CALL("MPI_Win_unlock_all", FS_SYNC_UNLOCK, win,
                       on_window(win, fs_win_unlock_all, fs_checked_unlock_all));
}

static int check_and_flush(int rank, MPI_Win handle, fs_completion_kind kind) {
    fs_win *win;
    FS_TRY(target_of(handle, rank, &win));
    if (rank == MPI_PROC_NULL) return MPI_SUCCESS;
    FS_TRY(fs_win_check_locked(win, rank));
    fs_osc_peer *peer = fs_peer_at(win, rank);
    return EITHER(fs_peer_flush(peer, kind), fs_checked_flush(peer, kind));
}

// Operations in side contexts are completed without the engine lock.
static FS_NOINLINE int flush_links(int rank, MPI_Win win, fs_completion_kind kind) {
    const char *name = kind == FS_COMPLETE_LOCALLY ? "MPI_Win_flush_local" : "MPI_Win_flush";
    fs_osc_target *target;
    if (!fs_rma_find_target(win, rank, &target) ||
        fs_osc_flush_state(target) != (FS_FLUSH_IS_LEGAL | FS_FLUSH_HAS_SIDES))
        return FS_RMA_CALL(name, FS_SYNC_FLUSH, win, check_and_flush(rank, win, kind));
    int status = fs_peer_flush(target->peer, kind);
    return status == MPI_SUCCESS ? status : FS_CALL_AS(name, win, status);
}

FS_ALWAYS_INLINE int flush(int rank, MPI_Win win, fs_completion_kind kind) {
    fs_osc_target *target;
    if (FS_LIKELY(fs_rma_find_target(win, rank, &target) && fs_osc_try_flush(target)))
        return MPI_SUCCESS;
    return flush_links(rank, win, kind);
}

FS_PROFILED(MPI_Win_flush);
int PMPI_Win_flush(int rank, MPI_Win win) { return flush(rank, win, FS_COMPLETE_REMOTELY); }

FS_PROFILED(MPI_Win_flush_local);
int PMPI_Win_flush_local(int rank, MPI_Win win) { return flush(rank, win, FS_COMPLETE_LOCALLY); }

static int check_and_flush_all(MPI_Win handle, fs_completion_kind kind) {
    fs_win *win;
    FS_TRY(fs_win_from(handle, &win));
    FS_TRY(fs_win_check_passive(win));
    return EITHER(fs_win_flush_all(win, kind), fs_checked_flush_all(win, kind));
}

static int flush_all(const char *name, MPI_Win handle, fs_completion_kind kind) {
    fs_win *win = fs_handle_find(FS_KIND_WIN, handle);
    if (!win || !fs_win_may_flush_unlocked(win))
        return FS_RMA_CALL(name, FS_SYNC_FLUSH, handle, check_and_flush_all(handle, kind));
    int status = fs_win_flush_all(win, kind);
    return status == MPI_SUCCESS ? status : FS_CALL_AS(name, handle, status);
}

FS_PROFILED(MPI_Win_flush_all);
int PMPI_Win_flush_all(MPI_Win win) {
    return flush_all("MPI_Win_flush_all", win, FS_COMPLETE_REMOTELY);
}

FS_PROFILED(MPI_Win_flush_local_all);
int PMPI_Win_flush_local_all(MPI_Win win) {
    return flush_all("MPI_Win_flush_local_all", win, FS_COMPLETE_LOCALLY);
}

static int sync_memory(MPI_Win handle) {
    fs_win *win;
    FS_TRY(fs_win_from(handle, &win));
    fs_sync_memory();
    if (fs_check_is_on) fs_check_sync(win);
    return synchronised(win, MPI_SUCCESS);
}

// Programs that use a window as plain shared memory call it outside any epoch, which is harmless.
FS_PROFILED(MPI_Win_sync);
int PMPI_Win_sync(MPI_Win win) {
    if (FS_UNLIKELY(!fs_handle_find(FS_KIND_WIN, win) || fs_memcheck_is_on || fs_check_is_on))
        return FS_CALL(win, sync_memory(win));
    fs_sync_memory();
    return MPI_SUCCESS;
}

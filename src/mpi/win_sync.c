// The synchronisation calls of windows.
#include "mpi/win.h"

#include "mpi/api.h"
#include "mpi/comm/group.h"
#include "osc/fast.h"
#include "osc/memcheck.h"

// Ends a call after which other ranks' stores may be seen.
static inline int synchronised(fs_win *win, int status) {
    fs_win_tell_memcheck(win);
    return status;
}

static int on_window(MPI_Win handle, int (*call)(fs_win *)) {
    fs_win *win;
    FS_TRY(fs_win_from(handle, &win));
    return synchronised(win, call(win));
}

static int asserting(MPI_Win handle, int assertions, int (*call)(fs_win *, int)) {
    fs_win *win;
    FS_TRY(fs_win_from(handle, &win));
    return synchronised(win, call(win, assertions));
}

static int with_group(MPI_Win handle, MPI_Group group_handle, int assertions,
                      int (*call)(fs_win *, fs_group *, int)) {
    fs_win *win;
    fs_group *group;
    FS_TRY(fs_win_from(handle, &win));
    FS_TRY(fs_group_from(group_handle, &group));
    return synchronised(win, call(win, group, assertions));
}

FS_API(Win_fence, int assertions, MPI_Win win) {
    return FS_CALL(win, asserting(win, assertions, fs_win_fence));
}

FS_API(Win_post, MPI_Group group, int assertions, MPI_Win win) {
    return FS_CALL(win, with_group(win, group, assertions, fs_win_post));
}

FS_API(Win_start, MPI_Group group, int assertions, MPI_Win win) {
    return FS_CALL(win, with_group(win, group, assertions, fs_win_start));
}

FS_API(Win_complete, MPI_Win win) { return FS_CALL(win, on_window(win, fs_win_complete)); }

FS_API(Win_wait, MPI_Win win) { return FS_CALL(win, on_window(win, fs_win_wait)); }

static int test(MPI_Win handle, int *flag) {
    fs_win *win;
    bool finished;
    FS_TRY(fs_win_from(handle, &win));
    FS_CHECK_POINTER(flag);
    FS_TRY(fs_win_test(win, &finished));
    *flag = finished;
    return synchronised(win, MPI_SUCCESS);
}

FS_API(Win_test, MPI_Win win, int *flag) { return FS_CALL(win, test(win, flag)); }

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
    return synchronised(win, fs_win_lock(win, rank, lock_type == MPI_LOCK_EXCLUSIVE, assertions));
}

FS_API(Win_lock, int lock_type, int rank, int assertions, MPI_Win win) {
    return FS_CALL(win, lock(lock_type, rank, assertions, win));
}

static int unlock(int rank, MPI_Win handle) {
    fs_win *win;
    FS_TRY(target_of(handle, rank, &win));
    return rank == MPI_PROC_NULL ? MPI_SUCCESS : fs_win_unlock(win, rank);
}

FS_API(Win_unlock, int rank, MPI_Win win) { return FS_CALL(win, unlock(rank, win)); }

FS_API(Win_lock_all, int assertions, MPI_Win win) {
    return FS_CALL(win, asserting(win, assertions, fs_win_lock_all));
}

FS_API(Win_unlock_all, MPI_Win win) { return FS_CALL(win, on_window(win, fs_win_unlock_all)); }

static int flush(int rank, MPI_Win handle, fs_win_completion completion) {
    fs_win *win;
    FS_TRY(target_of(handle, rank, &win));
    return rank == MPI_PROC_NULL ? MPI_SUCCESS : fs_win_flush(win, rank, completion);
}

static FS_NOINLINE int flush_slowly(int rank, MPI_Win win, fs_win_completion completion) {
    return FS_CALL_AS(completion == FS_COMPLETE_LOCALLY ? "MPI_Win_flush_local" : "MPI_Win_flush",
                      win, flush(rank, win, completion));
}

FS_ALWAYS_INLINE int flush_quickly(int rank, MPI_Win win, fs_win_completion completion) {
    fs_osc_target *target;
    if (FS_LIKELY(fs_osc_find_target(fs_handle_find(FS_KIND_WIN, win), rank, &target) &&
                  fs_osc_try_flush(target)))
        return MPI_SUCCESS;
    return flush_slowly(rank, win, completion);
}

FS_API(Win_flush, int rank, MPI_Win win) { return flush_quickly(rank, win, FS_COMPLETE_REMOTELY); }

FS_API(Win_flush_local, int rank, MPI_Win win) {
    return flush_quickly(rank, win, FS_COMPLETE_LOCALLY);
}

static int flush_all(MPI_Win handle, fs_win_completion completion) {
    fs_win *win;
    FS_TRY(fs_win_from(handle, &win));
    return fs_win_flush_all(win, completion);
}

FS_API(Win_flush_all, MPI_Win win) { return FS_CALL(win, flush_all(win, FS_COMPLETE_REMOTELY)); }

FS_API(Win_flush_local_all, MPI_Win win) {
    return FS_CALL(win, flush_all(win, FS_COMPLETE_LOCALLY));
}

// Programs that use a window as plain shared memory call it outside any epoch, which is harmless.
static int sync_memory(FS_UNUSED fs_win *win) {
    fs_win_sync();
    return MPI_SUCCESS;
}

FS_API(Win_sync, MPI_Win win) { return FS_CALL(win, on_window(win, sync_memory)); }

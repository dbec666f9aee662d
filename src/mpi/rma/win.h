// Window handles.
#ifndef FS_MPI_RMA_WIN_H
#define FS_MPI_RMA_WIN_H

#include "mpi/api.h"
#include "mpi/error/fatal.h"
#include "mpi/tool/watch.h"
#include "osc/osc.h"

// As FS_CALL, for a call that the monitor counts as being of a kind, an fs_sync.
#define FS_RMA_CALL(name, kind, win, work)                                                         \
    (fs_rma_call_begin(name, kind, win), fs_rma_call_end(name, win, work))

FS_ALWAYS_INLINE void fs_rma_call_begin(const char *name, fs_sync kind, MPI_Win win) {
    fs_engine_enter();
    fs_call_window = win;
    if (FS_UNLIKELY(fs_wait_observer)) fs_call_announce_as(name, kind, win);
}

FS_ALWAYS_INLINE int fs_rma_call_end(const char *name, MPI_Win win, int code) {
    fs_call_window = NULL;
    if (FS_UNLIKELY(fs_wait_observer)) fs_call_announce_return();
    return fs_call_end(name, win, code);
}

static inline int fs_win_from(MPI_Win handle, fs_win **out) {
    *out = fs_handle_find(FS_KIND_WIN, handle);
    if (FS_LIKELY(*out)) return MPI_SUCCESS;
    fs_handle_invalid(FS_KIND_WIN, handle);
    return MPI_ERR_WIN;
}

// Accepts MPI_PROC_NULL.
static inline int fs_win_check_rank(const fs_win *win, int rank) {
    if (FS_LIKELY((unsigned)rank < (unsigned)win->size) || rank == MPI_PROC_NULL)
        return MPI_SUCCESS;
    return fs_error(MPI_ERR_RANK, "target rank %d is not among the window's %d ranks", rank,
                    win->size);
}

// Whether `key` is a predefined window attribute; then *value is what MPI_Win_get_attr gives.
bool fs_win_builtin_attribute(MPI_Win handle, int key, void **value);

#endif

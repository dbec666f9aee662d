// The extensions that save a window to a file, and load it again.
#include "io/checkpoint.h"

#include "check/check.h"
#include "mpi/file/file.h"
#include "mpi/rma/win.h"

#include <mpi-ext.h>

static int checkpoint(int (*work)(fs_win *, int, const char *), MPI_Win handle, const char *name) {
    fs_win *win;
    const char *path = NULL;
    FS_TRY(fs_win_from(handle, &win));
    int status = fs_file_path_from(name, &path);
    FS_TRY(work(win, status, path));
    if (fs_check_is_on) fs_check_synchronised(win->comm);
    return MPI_SUCCESS;
}

FS_PROFILED(MPIX_Win_save);
int PMPIX_Win_save(MPI_Win win, const char *path) {
    return FS_CALL(win, checkpoint(fs_checkpoint_save, win, path));
}

FS_PROFILED(MPIX_Win_load);
int PMPIX_Win_load(MPI_Win win, const char *path) {
    return FS_CALL(win, checkpoint(fs_checkpoint_load, win, path));
}

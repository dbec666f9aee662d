// The extensions that save a window to a file, and load it again.
#include "io/checkpoint.h"

#include "mpi/api.h"
#include "mpi/win.h"

#include <mpi-ext.h>

static int checkpoint(int (*work)(fs_win *, int, const char *), MPI_Win handle, const char *path) {
    fs_win *win;
    FS_TRY(fs_win_from(handle, &win));
    return work(win, fs_check_pointer(path, "path"), path);
}

FS_EXTENSION(Win_save, MPI_Win win, const char *path) {
    return FS_CALL(win, checkpoint(fs_checkpoint_save, win, path));
}

FS_EXTENSION(Win_load, MPI_Win win, const char *path) {
    return FS_CALL(win, checkpoint(fs_checkpoint_load, win, path));
}

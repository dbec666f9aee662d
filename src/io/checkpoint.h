// Window checkpoints. Both calls are collective, and fail on every rank or on none.
#ifndef FS_IO_CHECKPOINT_H
#define FS_IO_CHECKPOINT_H

#include "osc/osc.h"

// `status` is the outcome of the caller's checks on `path`.
int fs_checkpoint_save(fs_win *win, int status, const char *path);
int fs_checkpoint_load(fs_win *win, int status, const char *path);

#endif

// Steps that all ranks of a communicator take together, and that fail on all of them or on none.
// A `status` argument is this rank's so far: one that has failed still takes part.
#ifndef FS_IO_TOGETHER_H
#define FS_IO_TOGETHER_H

#include "comm/comm.h"
#include "fbtl/fbtl.h"

// A rank that has not failed itself gets the class and cause of the lowest that has. No rank
// returns before all have arrived.
int fs_io_agree(fs_comm *comm, int status);
// Also fails, with MPI_ERR_NOT_SAME, unless all ranks have the same `value`.
int fs_io_agree_on(fs_comm *comm, int status, int64_t value, const char *name);

// Rank 0 opens the file first, and only it creates it. After a failure `file` may be open here.
int fs_io_open(fs_comm *comm, const char *path, int flags, mode_t permissions, fs_fbtl_file *file);

#endif

// Info handles.
#ifndef FS_MPI_INFO_INFO_H
#define FS_MPI_INFO_INFO_H

#include "core/info.h"

#include <mpi.h>

// MPI_INFO_NULL gives NULL, the empty table. The user may free the table after the call: copy it.
int fs_info_from(MPI_Info handle, const fs_info **out);

// A new handle, which owns `info`.
MPI_Info fs_info_handle(fs_info *info);

// What MPI_INFO_ENV holds for a process with this command line, or with its own if that is NULL.
fs_info *fs_info_of_environment(int argc, char *const argv[]);

#endif

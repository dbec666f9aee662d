// Info handles.
#ifndef FS_MPI_INFO_H
#define FS_MPI_INFO_H

#include "core/info.h"

#include <mpi.h>

// MPI_INFO_NULL gives NULL, the empty table. The user may free the table after the call: copy it.
int fs_info_from(MPI_Info handle, const fs_info **out);

// A new handle, which owns `info`.
MPI_Info fs_info_handle(fs_info *info);

#endif

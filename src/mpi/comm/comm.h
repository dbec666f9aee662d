// Communicator handles.
#ifndef FS_MPI_COMM_COMM_H
#define FS_MPI_COMM_COMM_H

#include "comm/comm.h"
#include "mpi/handle.h"

// Also fails when MPI is not initialised.
int fs_comm_from(MPI_Comm handle, fs_comm **out);
int fs_intracomm_from(MPI_Comm handle, fs_comm **out);
int fs_intercomm_from(MPI_Comm handle, fs_comm **out);

// A handle that takes over a reference and inherits the error handler of `parent`.
// MPI_COMM_NULL if `comm` is NULL.
MPI_Comm fs_comm_handle(fs_comm *comm, MPI_Comm parent);
// Undoes fs_comm_handle, attributes and all, and sets the handle to MPI_COMM_NULL.
int fs_comm_handle_free(MPI_Comm *handle);

// Takes from `info` the hints that communicators know, and ignores the rest.
void fs_comm_apply_hints(fs_comm *comm, const fs_info *info);

#endif

// Error handlers. One may also stand as the owner in FS_CALL, for a call that is given the handler
// of an object that it has yet to make.
#ifndef FS_MPI_ERROR_ERRHANDLER_H
#define FS_MPI_ERROR_ERRHANDLER_H

#include "mpi/handle.h"

// Fails unless the handler is predefined or was made for this kind of object.
int fs_errhandler_check(MPI_Errhandler handle, fs_kind kind);

// Takes a valid handler, or NULL for the default.
void fs_errhandler_install(fs_handle_attributes *attributes, MPI_Errhandler handle);

// Whether an error that is raised on a valid handle would end the job.
bool fs_errors_end_job(const void *owner);

// The cause of this thread's latest failed call if that returned `code`, or else NULL.
const char *fs_call_failure_cause(int code);

#endif

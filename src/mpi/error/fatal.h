// What a rank prints when an error ends the job.
#ifndef FS_MPI_ERROR_FATAL_H
#define FS_MPI_ERROR_FATAL_H

#include "core/base.h"

#include <mpi.h>

// The window of the one-sided call that this thread is in, or NULL.
extern FS_INTERNAL _Thread_local MPI_Win fs_call_window;

// `owner` is the handle that the error is raised on, or NULL.
void fs_print_failed_call(const char *call, const char *message, const void *owner);
// For faults that the layers below meet.
void fs_print_fault(const char *cause);

#endif

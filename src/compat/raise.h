// Errors that the layer finds itself. They go to the program's error handler as the library's do.
#ifndef FS_COMPAT_RAISE_H
#define FS_COMPAT_RAISE_H

#include "compat/calls.h"

// In place of a family and a handle.
#define FS_WITHOUT_OWNER FS_FAMILY_COMM, fs_outward_handle(FS_FAMILY_COMM, MPI_COMM_SELF)

// `error_class` is the library's, and the result is the dialect's.
int fs_raise(fs_family family, int owner, int error_class, const char *call, const char *cause);
// For a function of MPICH's that Farside does not have.
int fs_refuse(fs_family family, int owner, const char *call);

#endif

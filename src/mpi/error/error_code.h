// Error codes. The library's own are their classes; users add more above MPI_ERR_LASTCODE.
#ifndef FS_MPI_ERROR_ERROR_CODE_H
#define FS_MPI_ERROR_ERROR_CODE_H

#include "core/base.h"

// The value of the MPI_LASTUSEDCODE attribute.
extern FS_INTERNAL int fs_last_used_code;

// Such as "MPI_ERR_RANK", or NULL if the code is not predefined.
const char *fs_error_class_name(int code);
// What the code means in general, or NULL if there is no such code.
const char *fs_error_meaning(int code);

// The cause of this thread's latest failed call if that returned `code`, or else NULL.
const char *fs_call_failure_cause(int code);

#endif

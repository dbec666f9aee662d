// Reductions and error handlers get a handle to translate, but no state in which to keep the
// user's function. So each function is given a trampoline of its own, for the life of the process.
#ifndef FS_COMPAT_TRAMPOLINE_H
#define FS_COMPAT_TRAMPOLINE_H

#include "compat/dialect.h"

// Any function of the user's. It is cast to its real type when it is called.
typedef void fs_callback(void);

// What the library should call in place of `function`, or NULL for NULL. They serve C and Fortran.
fs_callback *fs_reduction_trampoline(fs_callback *function);
fs_callback *fs_errhandler_trampoline(fs_family owner, fs_callback *function);

#endif

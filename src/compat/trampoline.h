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

// A function that takes its arguments by value, and then a state, as in MPICH's "_x" calls.
typedef struct {
    fs_callback *function;
    void *state;
    void (*destructor)(void *state); // or NULL
} fs_closure;

// Such a trampoline lasts until *claim is released, which runs the destructor. That for a reduction
// takes a large count.
fs_callback *fs_reduction_closure(fs_closure closure, void **claim);
fs_callback *fs_errhandler_closure(fs_family owner, fs_closure closure, void **claim);
void fs_closure_release(void *claim);
// The same without the destructor, for a closure that was never put to use.
void fs_closure_withdraw(void *claim);

// MPICH 4.0's C++ bindings pass a C++ function as if it were C, and then name a proxy that can call
// it. This applies to the trampoline that the calling thread got last.
void fs_trampoline_set_proxy(fs_callback *proxy);

#endif

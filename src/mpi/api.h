// What every entry point is made of. An entry point is thin: it hands its arguments to a static
// function that validates them, converts handles and calls down, and FS_CALL does the rest.
//
//     static int fence(int assertion, MPI_Win handle) { ... FS_TRY(...); ... }
//
//     FS_PROFILED(MPI_Win_fence);
//     int PMPI_Win_fence(int assertion, MPI_Win win) { return FS_CALL(win, fence(assertion, win));
//     }
#ifndef FS_MPI_API_H
#define FS_MPI_API_H

#include "core/error.h"
#include "core/wait.h"
#include "mpi/handle.h"

// Stands before the definition of a call's PMPI_ name. It exports that, and the call's own name as
// a weak alias, which a profiling library can replace.
#define FS_PROFILED(name)                                                                          \
    extern __attribute__((visibility("default"))) __typeof__(P##name) P##name;                     \
    extern __attribute__((visibility("default"), weak, alias("P" #name))) __typeof__(P##name) name

// The same for a macro that makes a family of calls: it begins the definition of one.
#define FS_EXPORT(result, symbol, ...)                                                             \
    __attribute__((visibility("default"), weak, alias("P" #symbol))) result symbol(__VA_ARGS__);   \
    __attribute__((visibility("default"))) result P##symbol(__VA_ARGS__)
#define FS_API_RETURNING(result, name, ...) FS_EXPORT(result, MPI_##name, __VA_ARGS__)
#define FS_API(name, ...) FS_API_RETURNING(int, name, __VA_ARGS__)

// Evaluates `work` under the engine lock, and raises its failure on the error handler of `owner`:
// a communicator, window, file or session, or FS_NO_OWNER.
#define FS_CALL(owner, work) FS_CALL_AS(__func__ + 1, owner, work)
#define FS_CALL_AS(name, owner, work) (fs_call_begin(name, owner), fs_call_end(name, owner, work))
#define FS_NO_OWNER MPI_COMM_SELF

void fs_call_announce(const char *name, const void *owner) __attribute__((cold));

FS_ALWAYS_INLINE void fs_call_begin(const char *name, const void *owner) {
    fs_engine_enter();
    if (FS_UNLIKELY(fs_wait_observer)) fs_call_announce(name, owner);
}

// Leaves the engine, runs the error handler, and returns the code for the user.
int fs_call_fail(const char *name, const void *owner, int code);

static inline int fs_call_end(const char *name, const void *owner, int code) {
    if (FS_UNLIKELY(code != MPI_SUCCESS)) return fs_call_fail(name, owner, code);
    fs_engine_leave();
    return MPI_SUCCESS;
}

// Raises the failure that the current call is about to return on another owner, such as the
// communicator of a failed request.
void fs_call_blame(const void *owner);

static inline int fs_check_pointer(const void *pointer, const char *name) {
    return pointer ? MPI_SUCCESS : fs_error(MPI_ERR_ARG, "%s is a null pointer", name);
}
#define FS_CHECK_POINTER(pointer) FS_TRY(fs_check_pointer(pointer, #pointer))

#endif

// Errors. A function that can fail returns an MPI error class, and sets its outputs only on
// success. Whoever first sees the cause describes it with fs_error; callers pass the class up
// unchanged.
#ifndef FS_CORE_ERROR_H
#define FS_CORE_ERROR_H

#include "core/base.h"

#include <mpi.h>

// Returns from the calling function when `call` fails. For code that has nothing to undo.
#define FS_TRY(call)                                                                               \
    do {                                                                                           \
        int fs_try_status = (call);                                                                \
        if (FS_UNLIKELY(fs_try_status != MPI_SUCCESS)) return fs_try_status;                       \
    } while (0)

// For steps that must all run, whatever has failed before them.
static inline int fs_first_failure(int earlier, int later) {
    return FS_UNLIKELY(earlier != MPI_SUCCESS) ? earlier : later;
}

// Records the cause for this thread and evaluates to `error_class`. The format may use %m, and may
// quote fs_error_cause() to add context. A macro, so that analysers see the value.
#define fs_error(error_class, ...) (fs_error_describe(error_class, __VA_ARGS__), (error_class))
void fs_error_describe(int error_class, const char *format, ...) FS_PRINTF(2) __attribute__((cold));

// The cause and class that this thread recorded last.
const char *fs_error_cause(void);
int fs_error_last_class(void);

// Ends the whole job, for faults that no caller could handle.
_Noreturn void fs_fatal(const char *format, ...) FS_PRINTF(1);
_Noreturn void fs_abort_job(int exit_status);
// Reports that a peer cannot be reached. That ends the job, unless the job is ending anyway.
enum { FS_UNKNOWN_PEER = -1 };
void fs_lose_peer(int peer, const char *cause);
void fs_expect_peers_to_leave(bool expected);
// The boot layer registers how to take the other ranks down.
void fs_on_abort(void (*abort_job)(int exit_status));

// The API layer registers how to print a fatal fault, so that it can say in which call that was.
void fs_on_print_fatal(void (*print)(const char *cause));

// For farside-doctor, which must outlive what it reports. A handler runs on the thread that meets
// the fault, under the engine lock. That for lost peers takes the place of ending the job. That for
// fatal faults ends the job by returning.
void fs_on_lost_peer(void (*handler)(int peer, const char *cause));
void fs_on_fatal(void (*handler)(const char *cause));

#endif

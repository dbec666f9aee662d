#include "mpi/error/fatal.h"

#include "core/backtrace.h"
#include "mpi/handle.h"
#include "osc/window/window.h"

_Thread_local MPI_Win fs_call_window;

// Errors without an owner are raised on a predefined communicator, so naming one would mislead.
void fs_print_failed_call(const char *call, const char *message, const void *owner) {
    const fs_win *win = fs_handle_find(FS_KIND_WIN, owner);
    const fs_comm *comm = fs_handle_find(FS_KIND_COMM, owner);
    fs_text object = {0};
    if (win) fs_win_add_label(&object, win);
    if (comm) fs_comm_add_label(&object, comm);
    fs_log_with_backtrace(call, message, *object.chars ? object.chars : NULL);
}

void fs_print_fault(const char *cause) { fs_print_failed_call("fatal", cause, fs_call_window); }

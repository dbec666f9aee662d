// Starting and ending the tool interface.
#include "mpi/api.h"
#include "mpi/env/runtime.h"
#include "mpi/tool/tool.h"

FS_PROFILED(MPI_T_init_thread);
int PMPI_T_init_thread(int required, int *provided) {
    if (!provided || !fs_thread_level_name(required)) return MPI_T_ERR_INVALID;
    fs_engine_enter();
    bool loaded = fs_runtime_is_open() || fs_settings_load() == MPI_SUCCESS;
    fs_engine_leave();
    if (!loaded) return MPI_T_ERR_CANNOT_INIT;
    fs_tool_acquire();
    *provided = required;
    return MPI_SUCCESS;
}

static int finalize(void) {
    FS_TRY(fs_tool_answer(MPI_SUCCESS));
    if (!fs_tool_release()) return MPI_SUCCESS;
    fs_tool_end_controls();
    fs_tool_end_sessions();
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_T_finalize);
int PMPI_T_finalize(void) { return FS_TOOL_CALL(finalize()); }

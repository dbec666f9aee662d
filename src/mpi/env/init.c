// The world model: MPI_Init to MPI_Finalize.
#include "check/check.h"
#include "comm/p2p/buffered.h"
#include "core/log.h"
#include "mpi/api.h"
#include "mpi/attribute/attribute.h"
#include "mpi/comm/comm.h"
#include "mpi/env/runtime.h"
#include "mpi/env/world.h"

#include <pthread.h>

static int thread_level;
static pthread_t main_thread;

const char *fs_thread_level_name(int level) {
    switch (level) {
    case MPI_THREAD_SINGLE: return "MPI_THREAD_SINGLE";
    case MPI_THREAD_FUNNELED: return "MPI_THREAD_FUNNELED";
    case MPI_THREAD_SERIALIZED: return "MPI_THREAD_SERIALIZED";
    case MPI_THREAD_MULTIPLE: return "MPI_THREAD_MULTIPLE";
    default: return NULL;
    }
}

static int init(int required, int *provided) {
    FS_CHECK_POINTER(provided);
    if (!fs_thread_level_name(required))
        return fs_error(MPI_ERR_ARG, "%d is not a thread level", required);
    if (fs_world_current_phase() != FS_WORLD_NOT_STARTED)
        return fs_error(MPI_ERR_OTHER, "MPI_Init may be called only once");
    FS_TRY(fs_runtime_acquire());
    *provided = thread_level = required;
    if (required == MPI_THREAD_MULTIPLE) fs_check_expect_threads();
    main_thread = pthread_self();
    fs_world_enter_phase(FS_WORLD_STARTED);
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Init);
int PMPI_Init(FS_UNUSED int *argc, FS_UNUSED char ***argv) {
    return FS_CALL(FS_NO_OWNER, init(MPI_THREAD_SINGLE, &(int){0}));
}

FS_PROFILED(MPI_Init_thread);
int PMPI_Init_thread(FS_UNUSED int *argc, FS_UNUSED char ***argv, int required, int *provided) {
    return FS_CALL(FS_NO_OWNER, init(required, provided));
}

static int finalize(void) {
    FS_TRY(fs_world_check());
    // Libraries hang their clean-up on these attributes, and it may use all of MPI.
    FS_TRY(fs_attributes_clear(MPI_COMM_SELF));
    FS_TRY(fs_attributes_clear(MPI_COMM_WORLD));
    fs_buffered_close(MPI_COMM_SELF);
    fs_buffered_close(MPI_COMM_WORLD);
    fs_buffered_close(MPI_COMM_NULL);
    FS_TRY(fs_runtime_release());
    fs_world_enter_phase(FS_WORLD_FINISHED);
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Finalize);
int PMPI_Finalize(void) { return FS_CALL(FS_NO_OWNER, finalize()); }

// These two stay outside the engine unless they fail: another thread may be in MPI_Init.
FS_PROFILED(MPI_Initialized);
int PMPI_Initialized(int *flag) {
    if (!flag) return FS_CALL(FS_NO_OWNER, fs_check_pointer(flag, "flag"));
    *flag = fs_world_current_phase() != FS_WORLD_NOT_STARTED;
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Finalized);
int PMPI_Finalized(int *flag) {
    if (!flag) return FS_CALL(FS_NO_OWNER, fs_check_pointer(flag, "flag"));
    *flag = fs_world_current_phase() == FS_WORLD_FINISHED;
    return MPI_SUCCESS;
}

static int query_thread(int *provided) {
    if (!fs_runtime_is_open()) return fs_world_check();
    FS_CHECK_POINTER(provided);
    *provided = fs_world_current_phase() == FS_WORLD_STARTED ? thread_level : MPI_THREAD_MULTIPLE;
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Query_thread);
int PMPI_Query_thread(int *provided) { return FS_CALL(FS_NO_OWNER, query_thread(provided)); }

// Any thread may ask, at any thread level, so this too stays outside the engine.
FS_PROFILED(MPI_Is_thread_main);
int PMPI_Is_thread_main(int *flag) {
    if (!flag) return FS_CALL(FS_NO_OWNER, fs_check_pointer(flag, "flag"));
    if (fs_world_current_phase() != FS_WORLD_STARTED) return FS_CALL(FS_NO_OWNER, fs_world_check());
    *flag = pthread_equal(pthread_self(), main_thread) != 0;
    return MPI_SUCCESS;
}

// The whole job ends, whatever the communicator.
FS_PROFILED(MPI_Abort);
int PMPI_Abort(FS_UNUSED MPI_Comm comm, int errorcode) {
    if (fs_check_is_on) fs_check_before_abort();
    fs_log("MPI_Abort", "called with error code %d", errorcode);
    fs_abort_job(errorcode);
}

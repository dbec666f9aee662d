// From handles to communicators.
#include "mpi/comm/comm.h"

#include "core/error.h"
#include "mpi/env/runtime.h"
#include "mpi/env/world.h"

int fs_comm_from(MPI_Comm handle, fs_comm **out) {
    if (handle == MPI_COMM_WORLD || handle == MPI_COMM_SELF) {
        FS_TRY(fs_world_check());
        *out = handle == MPI_COMM_WORLD ? fs_comm_world() : fs_comm_self();
        return MPI_SUCCESS;
    }
    FS_TRY(fs_runtime_check());
    *out = fs_handle_find(FS_KIND_COMM, handle);
    if (*out) return MPI_SUCCESS;
    fs_handle_invalid(FS_KIND_COMM, handle);
    return MPI_ERR_COMM;
}

int fs_intracomm_from(MPI_Comm handle, fs_comm **out) {
    FS_TRY(fs_comm_from(handle, out));
    if (!(*out)->remote_group) return MPI_SUCCESS;
    return fs_error(MPI_ERR_COMM, "this call does not take an intercommunicator");
}

int fs_intercomm_from(MPI_Comm handle, fs_comm **out) {
    FS_TRY(fs_comm_from(handle, out));
    if ((*out)->remote_group) return MPI_SUCCESS;
    return fs_error(MPI_ERR_COMM, "this call needs an intercommunicator");
}

#include "io/together.h"

#include "comm/coll.h"

#include <fcntl.h>
#include <stdio.h>

static int share_failure(fs_comm *comm, int status, int culprit) {
    struct {
        int status;
        char cause[MPI_MAX_ERROR_STRING];
    } failure = {status};
    snprintf(failure.cause, sizeof failure.cause, "%s", fs_error_cause());
    FS_TRY(fs_coll_bcast_bytes(comm, &failure, sizeof failure, culprit));
    if (status != MPI_SUCCESS) return status;
    return fs_error(failure.status, "on rank %d, %s", culprit, failure.cause);
}

int fs_io_agree_on(fs_comm *comm, int status, int64_t value, const char *name) {
    enum { CULPRIT, LEAST, NOT_GREATEST, VALUES };
    int64_t values[VALUES] = {status == MPI_SUCCESS ? comm->size : comm->rank, value, ~value};
    FS_TRY(fs_coll_allreduce_basic(comm, values, VALUES, FS_TYPE(MPI_INT64_T), FS_OP_MIN));
    if (values[CULPRIT] < comm->size) return share_failure(comm, status, (int)values[CULPRIT]);
    if (values[LEAST] == ~values[NOT_GREATEST]) return MPI_SUCCESS;
    return fs_error(MPI_ERR_NOT_SAME, "%s is %jd on one rank and %jd on another", name,
                    (intmax_t)values[LEAST], (intmax_t)~values[NOT_GREATEST]);
}

int fs_io_agree(fs_comm *comm, int status) { return fs_io_agree_on(comm, status, 0, ""); }

int fs_io_open(fs_comm *comm, const char *path, int flags, mode_t permissions, fs_fbtl_file *file) {
    bool first = comm->rank == 0;
    FS_TRY(fs_io_agree(comm, first ? fs_fbtl_open(path, flags, permissions, file) : MPI_SUCCESS));
    flags &= ~(O_CREAT | O_EXCL);
    return fs_io_agree(comm, first ? MPI_SUCCESS : fs_fbtl_open(path, flags, 0, file));
}

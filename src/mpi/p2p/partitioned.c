// Partitioned communication.
#include "comm/p2p/partitioned.h"
#include "mpi/info/info.h"
#include "mpi/p2p/arguments.h"

static int create(fs_p2p_mode mode, const void *buf, int partitions, MPI_Count count,
                  MPI_Datatype type, int peer, int tag, MPI_Comm comm, MPI_Info info,
                  MPI_Request *request) {
    MPI_Count total;
    if (partitions < 0) return fs_error(MPI_ERR_ARG, "there are %d partitions", partitions);
    if (count < 0 || __builtin_mul_overflow(count, partitions, &total))
        return fs_error(MPI_ERR_COUNT, "there cannot be %d partitions of %jd elements", partitions,
                        (intmax_t)count);
    // Checked as a send, since neither side may have wildcards.
    fs_p2p call;
    FS_TRY(fs_p2p_from(FS_SEND_STANDARD, buf, total, type, peer, tag, comm, &call));
    FS_TRY(fs_info_from(info, &(const fs_info *){NULL}));
    FS_CHECK_POINTER(request);
    call.mode = mode;
    call.envelope.context += FS_LANE_PARTITIONED;
    if (mode == FS_RECEIVE) call.rank = peer;
    fs_request *made;
    FS_TRY(fs_partitioned_create(&call, partitions, &made));
    *request = fs_request_handle(made, comm);
    return MPI_SUCCESS;
}

// NOLINTBEGIN(bugprone-macro-parentheses): this takes types
#define INIT_FORM(name, mode, Buffer, Count)                                                       \
    FS_API(name, Buffer buf, int partitions, Count count, MPI_Datatype type, int peer, int tag,    \
           MPI_Comm comm, MPI_Info info, MPI_Request *request) {                                   \
        return FS_CALL(                                                                            \
            comm, create(mode, buf, partitions, count, type, peer, tag, comm, info, request));     \
    }
// NOLINTEND(bugprone-macro-parentheses)

INIT_FORM(Psend_init, FS_SEND_STANDARD, const void *, int)
INIT_FORM(Psend_init_c, FS_SEND_STANDARD, const void *, MPI_Count)
INIT_FORM(Precv_init, FS_RECEIVE, void *, int)
INIT_FORM(Precv_init_c, FS_RECEIVE, void *, MPI_Count)

static int ready_range(int low, int high, MPI_Request handle) {
    fs_request *request;
    FS_TRY(fs_request_from(handle, &request));
    const void *owner = request->owner;
    for (int64_t partition = low; partition <= high; partition++)
        FS_TRY(fs_blame(owner, fs_partitioned_ready(request, (int)partition)));
    return MPI_SUCCESS;
}

static int ready_list(int length, const int partitions[], MPI_Request request) {
    if (length < 0) return fs_error(MPI_ERR_ARG, "the length %d is negative", length);
    if (length > 0) FS_CHECK_POINTER(partitions);
    for (int i = 0; i < length; i++) FS_TRY(ready_range(partitions[i], partitions[i], request));
    return MPI_SUCCESS;
}

static int arrived(MPI_Request handle, int partition, int *flag) {
    FS_CHECK_POINTER(flag);
    bool has_arrived = true;
    if (handle != MPI_REQUEST_NULL) {
        fs_request *request;
        FS_TRY(fs_request_from(handle, &request));
        FS_TRY(fs_blame(request->owner, fs_partitioned_arrived(request, partition, &has_arrived)));
    }
    *flag = has_arrived;
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Pready);
int PMPI_Pready(int partition, MPI_Request request) {
    return FS_CALL(FS_NO_OWNER, ready_range(partition, partition, request));
}

FS_PROFILED(MPI_Pready_range);
int PMPI_Pready_range(int partition_low, int partition_high, MPI_Request request) {
    return FS_CALL(FS_NO_OWNER, ready_range(partition_low, partition_high, request));
}

FS_PROFILED(MPI_Pready_list);
int PMPI_Pready_list(int length, const int partitions[], MPI_Request request) {
    return FS_CALL(FS_NO_OWNER, ready_list(length, partitions, request));
}

FS_PROFILED(MPI_Parrived);
int PMPI_Parrived(MPI_Request request, int partition, int *flag) {
    return FS_CALL(FS_NO_OWNER, arrived(request, partition, flag));
}

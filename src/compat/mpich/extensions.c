// Those of MPICH's own functions that Farside can provide. See extensions.def for the others.
#include "compat/raise.h"

#include <stdio.h>

enum { STREAM_NULL = 0x3c000000 };

// ---- Programs ask whether they may pass buffers on a GPU. They may not.

FS_COMPAT_EXTENSION(Query_cuda_support, void) { return false; }
FS_COMPAT_EXTENSION(Query_hip_support, void) { return false; }
FS_COMPAT_EXTENSION(Query_ze_support, void) { return false; }

FS_COMPAT_EXTENSION(GPU_query_support, FS_UNUSED int kind, int *is_supported) {
    *is_supported = false;
    return MPI_SUCCESS;
}

// ---- A rank that fails ends the job, so a rank that can ask knows of no failure.

static int check_comm(int comm) { return fs_compat_Comm_rank(comm, &(int){0}); }

FS_COMPAT_EXTENSION(Comm_failure_ack, int comm) { return check_comm(comm); }

FS_COMPAT_EXTENSION(Comm_get_failed, int comm, int *failed) {
    *failed = fs_outward_handle(FS_FAMILY_GROUP, MPI_GROUP_EMPTY);
    return check_comm(comm);
}

FS_COMPAT_EXTENSION(Comm_failure_get_acked, int comm, int *failed) {
    return fs_compat_Comm_get_failed(comm, failed);
}

FS_COMPAT_EXTENSION(Comm_agree, int comm, int *flag) {
    int mine = *flag;
    return fs_compat_Allreduce(&mine, flag, 1, fs_outward_handle(FS_FAMILY_DATATYPE, MPI_INT),
                               fs_outward_handle(FS_FAMILY_OP, MPI_BAND), comm);
}

FS_COMPAT_EXTENSION(Comm_shrink, int comm, int *newcomm) {
    return fs_compat_Comm_split(comm, 0, 0, newcomm);
}

// ---- There are no communicators of threads, and there is only the null stream.

FS_COMPAT_EXTENSION(Comm_test_threadcomm, int comm, int *flag) {
    *flag = false;
    return check_comm(comm);
}

// Testing for a message that cannot come makes progress on everything else.
FS_COMPAT_EXTENSION(Stream_progress, int stream) {
    if (stream != STREAM_NULL) return fs_refuse(FS_WITHOUT_OWNER, "MPIX_Stream_progress");
    return fs_outward(FS_FAMILY_ERROR,
                      fs_library.Iprobe(0, INT_MAX, MPI_COMM_SELF, &(int){0}, MPI_STATUS_IGNORE));
}

// ---- Requests, hints and error codes

FS_COMPAT_EXTENSION(Request_is_complete, int request) {
    int flag = false;
    fs_compat_Request_get_status(request, &flag, FS_STATUS_IGNORE);
    return flag;
}

static int is_complete_in_fortran(const int *request) {
    return fs_compat_Request_is_complete(*request);
}
FS_EXPORT_AS(mpix_request_is_complete_, is_complete_in_fortran);
FS_EXPORT_AS(mpix_request_is_complete_f08_, is_complete_in_fortran);
FS_EXPORT_AS(pmpix_request_is_complete_, is_complete_in_fortran);
FS_EXPORT_AS(pmpix_request_is_complete_f08_, is_complete_in_fortran);

FS_COMPAT_EXTENSION(Info_set_hex, int info, const char *key, const void *value, int bytes) {
    char text[MPI_MAX_INFO_VAL + 1] = "";
    if (bytes < 0 || bytes > MPI_MAX_INFO_VAL / 2)
        return fs_raise(FS_WITHOUT_OWNER, MPI_ERR_INFO_VALUE, "MPIX_Info_set_hex",
                        "the value's size is negative, or too large for an info object");
    for (size_t i = 0; i < (size_t)bytes; i++)
        snprintf(&text[2 * i], 3, "%02x", ((const unsigned char *)value)[i]);
    return fs_compat_Info_set(info, key, text);
}

// MPICH 4.0's names for what MPI 4.1 then adopted.
FS_COMPAT_EXTENSION(Delete_error_class, int code) { return fs_compat_Remove_error_class(code); }
FS_COMPAT_EXTENSION(Delete_error_code, int code) { return fs_compat_Remove_error_code(code); }
FS_COMPAT_EXTENSION(Delete_error_string, int code) { return fs_compat_Remove_error_string(code); }

// No asynchronous task can be started, so there is none to ask about.
FS_COMPAT_AS(MPIX, void *, Async_get_state, FS_UNUSED void *task) {
    fs_refuse(FS_WITHOUT_OWNER, "MPIX_Async_get_state");
    return NULL;
}

// Its private name would be that of the standard's function.
static int start_polled_request(void) { return fs_refuse(FS_WITHOUT_OWNER, "MPIX_Grequest_start"); }
FS_EXPORT_AS(MPIX_Grequest_start, start_polled_request);
FS_EXPORT_AS(PMPIX_Grequest_start, start_polled_request);

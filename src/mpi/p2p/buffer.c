// The buffers of buffered sends: the process's, a communicator's and a session's.
#include "comm/p2p/buffered.h"
#include "mpi/env/runtime.h"
#include "mpi/env/session.h"
#include "mpi/p2p/arguments.h"

#include <limits.h>

typedef struct {
    fs_kind kind; // FS_KIND_NONE for the process
    void *handle;
} holder;

#define PROCESS ((holder){FS_KIND_NONE, MPI_COMM_NULL})

static int check(holder owner) {
    fs_comm *comm;
    if (owner.kind == FS_KIND_COMM) return fs_comm_from(owner.handle, &comm);
    return owner.kind == FS_KIND_SESSION ? fs_session_check(owner.handle) : fs_runtime_check();
}

static int attach(holder owner, void *buffer, MPI_Count size) {
    FS_TRY(check(owner));
    if (buffer != MPI_BUFFER_AUTOMATIC && size < 0)
        return fs_error(MPI_ERR_ARG, "the size %jd is negative", (intmax_t)size);
    if (buffer != MPI_BUFFER_AUTOMATIC && size > 0) {
        FS_TRY(fs_address_check(MPI_ERR_BUFFER, "the buffer", buffer));
        FS_TRY(fs_address_check_range(MPI_ERR_BUFFER, buffer, (size_t)size));
    }
    return fs_buffered_attach(owner.handle, buffer, (size_t)size);
}

static int detach_large(holder owner, void *buffer_addr, MPI_Count *size) {
    FS_TRY(check(owner));
    FS_CHECK_POINTER(buffer_addr);
    FS_CHECK_POINTER(size);
    size_t bytes;
    fs_buffered_detach(owner.handle, buffer_addr, &bytes);
    *size = (MPI_Count)bytes;
    return MPI_SUCCESS;
}

static int detach(holder owner, void *buffer_addr, int *size) {
    MPI_Count bytes = 0;
    FS_CHECK_POINTER(size);
    FS_TRY(detach_large(owner, buffer_addr, &bytes));
    *size = bytes > INT_MAX ? MPI_UNDEFINED : (int)bytes;
    return MPI_SUCCESS;
}

static int flush(holder owner) {
    FS_TRY(check(owner));
    fs_buffered_flush(owner.handle);
    return MPI_SUCCESS;
}

static int iflush(holder owner, MPI_Request *request) {
    FS_TRY(check(owner));
    FS_CHECK_POINTER(request);
    *request = fs_request_handle(fs_buffered_flush_request(owner.handle), FS_NO_OWNER);
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Buffer_attach);
int PMPI_Buffer_attach(void *buffer, int size) {
    return FS_CALL(FS_NO_OWNER, attach(PROCESS, buffer, size));
}

FS_PROFILED(MPI_Buffer_attach_c);
int PMPI_Buffer_attach_c(void *buffer, MPI_Count size) {
    return FS_CALL(FS_NO_OWNER, attach(PROCESS, buffer, size));
}

FS_PROFILED(MPI_Buffer_detach);
int PMPI_Buffer_detach(void *buffer_addr, int *size) {
    return FS_CALL(FS_NO_OWNER, detach(PROCESS, buffer_addr, size));
}

FS_PROFILED(MPI_Buffer_detach_c);
int PMPI_Buffer_detach_c(void *buffer_addr, MPI_Count *size) {
    return FS_CALL(FS_NO_OWNER, detach_large(PROCESS, buffer_addr, size));
}

FS_PROFILED(MPI_Buffer_flush);
int PMPI_Buffer_flush(void) { return FS_CALL(FS_NO_OWNER, flush(PROCESS)); }

FS_PROFILED(MPI_Buffer_iflush);
int PMPI_Buffer_iflush(MPI_Request *request) {
    return FS_CALL(FS_NO_OWNER, iflush(PROCESS, request));
}

#define BUFFER_CALLS(Object, kind)                                                                 \
    FS_API(Object##_attach_buffer, MPI_##Object handle, void *buffer, int size) {                  \
        return FS_CALL(handle, attach((holder){kind, handle}, buffer, size));                      \
    }                                                                                              \
    FS_API(Object##_attach_buffer_c, MPI_##Object handle, void *buffer, MPI_Count size) {          \
        return FS_CALL(handle, attach((holder){kind, handle}, buffer, size));                      \
    }                                                                                              \
    FS_API(Object##_detach_buffer, MPI_##Object handle, void *buffer_addr, int *size) {            \
        return FS_CALL(handle, detach((holder){kind, handle}, buffer_addr, size));                 \
    }                                                                                              \
    FS_API(Object##_detach_buffer_c, MPI_##Object handle, void *buffer_addr, MPI_Count *size) {    \
        return FS_CALL(handle, detach_large((holder){kind, handle}, buffer_addr, size));           \
    }                                                                                              \
    FS_API(Object##_flush_buffer, MPI_##Object handle) {                                           \
        return FS_CALL(handle, flush((holder){kind, handle}));                                     \
    }                                                                                              \
    FS_API(Object##_iflush_buffer, MPI_##Object handle, MPI_Request *request) {                    \
        return FS_CALL(handle, iflush((holder){kind, handle}, request));                           \
    }

BUFFER_CALLS(Comm, FS_KIND_COMM)
BUFFER_CALLS(Session, FS_KIND_SESSION)

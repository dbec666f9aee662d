// Request handles.
#ifndef FS_MPI_P2P_REQUEST_H
#define FS_MPI_P2P_REQUEST_H

#include "comm/request.h"
#include "mpi/api.h"

// The handle owns the request. A failure at completion is raised on the handle `owner`.
static inline MPI_Request fs_request_handle(fs_request *request, const void *owner) {
    request->owner = owner;
    return fs_handle_create(FS_KIND_REQUEST, request);
}

// A generalised request keeps its handle after it is freed, but only for MPI_Grequest_complete.
static inline int fs_request_from(MPI_Request handle, fs_request **out) {
    *out = fs_handle_find(FS_KIND_REQUEST, handle);
    if (FS_LIKELY(*out && !(*out)->abandoned)) return MPI_SUCCESS;
    fs_handle_invalid(FS_KIND_REQUEST, handle);
    return MPI_ERR_REQUEST;
}

// Passes `code` on; if it is a failure, it will be raised on `owner`.
static inline int fs_blame(const void *owner, int code) {
    if (FS_UNLIKELY(code != MPI_SUCCESS)) fs_call_blame(owner);
    return code;
}

#endif

// Starting, cancelling and freeing requests, and the user's own kind of request.
#include "mpi/p2p/request.h"

#include "core/callback.h"
#include "core/tsan.h"

#include <mpi-ext.h>
#include <stdlib.h>

static void list_generalised(FS_UNUSED fs_request *request, fs_awaited_list *list) {
    fs_awaited_add_other(list, "another thread to call MPI_Grequest_complete");
}

static const fs_request_kind generalised_kind;

static int start_all(int count, const MPI_Request *requests) {
    if (count < 0) return fs_error(MPI_ERR_COUNT, "the count %d is negative", count);
    if (count > 0) FS_CHECK_POINTER(requests);
    for (int index = 0; index < count; index++) {
        fs_request *request;
        FS_TRY(fs_request_from(requests[index], &request));
        FS_TRY(fs_blame(request->owner, fs_request_start(request)));
    }
    return MPI_SUCCESS;
}

static int cancel(const MPI_Request *request) {
    fs_request *found;
    FS_CHECK_POINTER(request);
    FS_TRY(fs_request_from(*request, &found));
    if (!found->kind->cancel) return MPI_SUCCESS; // cancelling is allowed to have no effect
    // Another thread may complete and free the request while a user's cancel function runs.
    const void *owner = found->owner;
    return fs_blame(owner, found->kind->cancel(found));
}

static int free_request(MPI_Request *request) {
    fs_request *found;
    FS_CHECK_POINTER(request);
    FS_TRY(fs_request_from(*request, &found));
    // The user completes a generalised request through its handle, even after freeing it.
    if (found->kind != &generalised_kind || found->state != FS_REQUEST_ACTIVE)
        fs_handle_destroy(*request);
    *request = MPI_REQUEST_NULL;
    return fs_request_free(found);
}

FS_PROFILED(MPI_Start);
int PMPI_Start(MPI_Request *request) { return FS_CALL(FS_NO_OWNER, start_all(1, request)); }

FS_PROFILED(MPI_Startall);
int PMPI_Startall(int count, MPI_Request requests[]) {
    return FS_CALL(FS_NO_OWNER, start_all(count, requests));
}

FS_PROFILED(MPI_Cancel);
int PMPI_Cancel(MPI_Request *request) { return FS_CALL(FS_NO_OWNER, cancel(request)); }

FS_PROFILED(MPI_Request_free);
int PMPI_Request_free(MPI_Request *request) { return FS_CALL(FS_NO_OWNER, free_request(request)); }

static int observe(MPI_Request handle, fs_request_observer observer) {
    fs_request *request;
    FS_TRY(fs_request_from(handle, &request));
    if (!observer.tell) return fs_error(MPI_ERR_ARG, "the observer is a null pointer");
    return fs_request_observe(request, observer);
}

FS_PROFILED(MPIX_Request_set_observer);
int PMPIX_Request_set_observer(MPI_Request request, void (*observer)(void *state, int event),
                               void *state) {
    return FS_CALL(FS_NO_OWNER, observe(request, (fs_request_observer){observer, state}));
}

// ---- Generalised requests

typedef struct {
    fs_request request;
    MPI_Grequest_query_function *query;
    MPI_Grequest_free_function *free;
    MPI_Grequest_cancel_function *cancel;
    void *state;
} generalised;

static generalised *generalised_of(fs_request *request) {
    return FS_CONTAINER(request, generalised, request);
}

static int from_callback(const char *name, int code) {
    if (code == MPI_SUCCESS) return MPI_SUCCESS;
    return fs_error(code, "the request's %s function returned %d", name, code);
}

// The first two work on a copy, since another thread may free the request while they call the user.
static int cancel_generalised(fs_request *request) {
    const generalised self = *generalised_of(request);
    if (!self.cancel) return MPI_SUCCESS;
    fs_callback_frame frame = fs_callback_begin();
    int code = self.cancel(self.state, self.request.state != FS_REQUEST_ACTIVE);
    fs_callback_end(frame);
    return from_callback("cancel", code);
}

static int report_generalised(fs_request *request, MPI_Status *status) {
    const generalised self = *generalised_of(request);
    if (!self.query) return MPI_SUCCESS;
    int error_field = status->MPI_ERROR;
    fs_callback_frame frame = fs_callback_begin();
    int code = self.query(self.state, status);
    fs_callback_end(frame);
    status->MPI_ERROR = error_field;
    return from_callback("query", code);
}

static int retire_generalised(fs_request *request) {
    const generalised *self = generalised_of(request);
    if (!self->free) return MPI_SUCCESS;
    fs_callback_frame frame = fs_callback_begin();
    int code = self->free(self->state);
    fs_callback_end(frame);
    return from_callback("free", code);
}

static void destroy_generalised(fs_request *request) { free(generalised_of(request)); }

static const fs_request_kind generalised_kind = {.cancel = cancel_generalised,
                                                 .report = report_generalised,
                                                 .retire = retire_generalised,
                                                 .destroy = destroy_generalised,
                                                 .list_awaited = list_generalised};

static int start_generalised(generalised callbacks, MPI_Request *request) {
    FS_CHECK_POINTER(request);
    generalised *self = FS_NEW(generalised);
    *self = callbacks;
    fs_request_init(&self->request, &generalised_kind);
    *request = fs_request_handle(&self->request, FS_NO_OWNER);
    return MPI_SUCCESS;
}

static int complete_generalised(MPI_Request handle) {
    fs_request *request = fs_handle_find(FS_KIND_REQUEST, handle);
    if (!request) return fs_handle_invalid(FS_KIND_REQUEST, handle);
    if (request->kind != &generalised_kind || request->state != FS_REQUEST_ACTIVE)
        return fs_error(MPI_ERR_REQUEST, "this is not an unfinished generalised request");
    if (request->abandoned) fs_handle_destroy(handle);
    fs_tsan_tell(FS_TSAN_RELEASE);
    return fs_request_complete(request);
}

FS_PROFILED(MPI_Grequest_start);
int PMPI_Grequest_start(MPI_Grequest_query_function *query_fn, MPI_Grequest_free_function *free_fn,
                        MPI_Grequest_cancel_function *cancel_fn, void *extra_state,
                        MPI_Request *request) {
    generalised callbacks = {
        .query = query_fn, .free = free_fn, .cancel = cancel_fn, .state = extra_state};
    return FS_CALL(FS_NO_OWNER, start_generalised(callbacks, request));
}

FS_PROFILED(MPI_Grequest_complete);
int PMPI_Grequest_complete(MPI_Request request) {
    return FS_CALL(FS_NO_OWNER, complete_generalised(request));
}

#include "comm/request.h"

#include "core/error.h"
#include "core/tsan.h"
#include "core/wait.h"

#include <mpi-ext.h>
#include <stdlib.h>

static void keep(FS_UNUSED fs_request *request) {}

static const fs_request_kind shared_kind = {.destroy = keep};

fs_request fs_shared_finished_request = {.kind = &shared_kind, .state = FS_REQUEST_FINISHED};

static void free_request(fs_request *request) { free(request); }

fs_request *fs_request_create_finished(void) {
    static const fs_request_kind kind = {.destroy = free_request};
    fs_request *request = FS_NEW(fs_request);
    *request = (fs_request){.kind = &kind, .state = FS_REQUEST_FINISHED};
    return request;
}

static void tell_observers(const fs_request *request, int event) {
    for (const fs_request_observer *each = request->observer; FS_UNLIKELY(each); each = each->next)
        each->tell(each->state, event);
}

// The library's come first, and hear first: the user's may use the buffer of a completed request.
void fs_request_add_observer(fs_request *request, fs_request_observer observer) {
    fs_request_observer **end = &request->observer;
    while (*end) end = &(*end)->next;
    *end = fs_allocate(sizeof observer);
    **end = observer;
}

// The shared request will never be destroyed, and its operation is over.
int fs_request_observe(fs_request *request, fs_request_observer observer) {
    for (const fs_request_observer *each = request->observer; each; each = each->next)
        if (each->is_users) return fs_error(MPI_ERR_REQUEST, "the request has an observer already");
    observer.is_users = true;
    if (request == fs_request_finished()) {
        observer.tell(observer.state, MPIX_REQUEST_COMPLETED);
        observer.tell(observer.state, MPIX_REQUEST_DESTROYED);
    } else {
        fs_request_add_observer(request, observer);
    }
    return MPI_SUCCESS;
}

static int destroy(fs_request *request) {
    for (fs_request_observer *each; FS_UNLIKELY(each = request->observer); free(each)) {
        request->observer = each->next;
        each->tell(each->state, MPIX_REQUEST_DESTROYED);
    }
    int status = request->kind->retire ? request->kind->retire(request) : MPI_SUCCESS;
    request->kind->destroy(request);
    return status;
}

int fs_request_complete(fs_request *request) {
    assert(request->state == FS_REQUEST_ACTIVE);
    request->state = FS_REQUEST_FINISHED;
    return request->abandoned ? destroy(request) : MPI_SUCCESS;
}

// An active request always adds an item, or a wait for any of several would seem to need the
// others.
void fs_request_list_awaited(void *object, fs_awaited_list *list) {
    fs_request *request = object;
    if (request->state != FS_REQUEST_ACTIVE) return;
    size_t before = list->count;
    if (request->kind->list_awaited) request->kind->list_awaited(request, list);
    if (list->count == before) fs_awaited_add_other(list, "a request to complete");
}

void fs_request_wait(fs_request *request) {
    FS_WAIT_ABOUT(fs_request_list_awaited, request, request->kind->test != NULL,
                  !fs_request_is_active(request));
}

int fs_request_start(fs_request *request) {
    if (!request->persistent) return fs_error(MPI_ERR_REQUEST, "the request is not persistent");
    if (request->state != FS_REQUEST_INACTIVE)
        return fs_error(MPI_ERR_REQUEST, "the request has been started, and not yet completed");
    tell_observers(request, MPIX_REQUEST_STARTING);
    request->state = FS_REQUEST_ACTIVE;
    int status = request->kind->start(request);
    if (status != MPI_SUCCESS) request->state = FS_REQUEST_INACTIVE;
    return status;
}

int fs_request_report(fs_request *request, MPI_Status *status) {
    MPI_Status ignored = {0};
    if (!status) status = &ignored;
    fs_status_set_empty(status);
    if (request->state == FS_REQUEST_INACTIVE) return MPI_SUCCESS;
    fs_tsan_tell(FS_TSAN_ACQUIRE);
    tell_observers(request, MPIX_REQUEST_COMPLETED);
    return request->kind->report ? request->kind->report(request, status) : MPI_SUCCESS;
}

int fs_request_free(fs_request *request) {
    if (request->state != FS_REQUEST_ACTIVE || request->kind->test) return destroy(request);
    request->abandoned = true;
    return MPI_SUCCESS;
}

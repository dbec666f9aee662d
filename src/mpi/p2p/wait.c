// Completing requests: one, any, all or some; by waiting, testing, or only asking.
#include "core/wait.h"
#include "core/tsan.h"
#include "mpi/p2p/request.h"

typedef enum {
    WAIT,
    TEST,
    ASK, // a test that leaves the requests as they are
} completion_mode;

typedef struct {
    int count;
    MPI_Request *handles; // not written to when asking
    completion_mode how;
} request_list;

// NULL for a null handle, and for a request that has not been started.
static inline fs_request *started(const request_list *list, int index) {
    fs_request *request = fs_handle_find(FS_KIND_REQUEST, list->handles[index]);
    return request && request->state != FS_REQUEST_INACTIVE ? request : NULL;
}

static inline bool is_pending(const request_list *list, int index) {
    fs_request *request = started(list, index);
    return request && fs_request_is_active(request);
}

// `silent` says whether any of the requests finishes without an event.
static inline int check(const request_list *list, bool *silent) {
    if (list->count < 0) return fs_error(MPI_ERR_COUNT, "the count %d is negative", list->count);
    if (list->count > 0) FS_TRY(fs_check_pointer(list->handles, "the request argument"));
    *silent = false;
    for (int index = 0; index < list->count; index++) {
        if (list->handles[index] == MPI_REQUEST_NULL) continue;
        fs_request *request;
        FS_TRY(fs_request_from(list->handles[index], &request));
        *silent |= request->kind->test != NULL;
    }
    return MPI_SUCCESS;
}

// The standard's empty status has no error either.
static void report_nothing(MPI_Status *status) {
    fs_status_set_empty(status);
    if (status) status->MPI_ERROR = MPI_SUCCESS;
}

static inline void drop_handle(const request_list *list, int index) {
    fs_handle_destroy(list->handles[index]);
    list->handles[index] = MPI_REQUEST_NULL;
}

static FS_NOINLINE int report_and_end(const request_list *list, int index, fs_request *request,
                                      MPI_Status *status) {
    const void *owner = request->owner;
    int outcome = fs_request_report(request, status);
    if (list->how != ASK && request->persistent) {
        request->state = FS_REQUEST_INACTIVE;
    } else if (list->how != ASK) {
        drop_handle(list, index);
        int freed = fs_request_free(request);
        if (outcome == MPI_SUCCESS) outcome = freed;
    }
    return fs_blame(owner, outcome);
}

// Reports a request that is not pending, and ends it. The shared one has nothing to say or to free.
static inline int conclude(const request_list *list, int index, MPI_Status *status) {
    fs_request *request = started(list, index);
    if (!request) {
        report_nothing(status);
    } else if (request == fs_request_finished() && list->how != ASK) {
        fs_status_set_empty(status);
        fs_tsan_tell(FS_TSAN_ACQUIRE);
        drop_handle(list, index);
    } else {
        return report_and_end(list, index, request, status);
    }
    return MPI_SUCCESS;
}

// Concludes the listed requests, or the first `count`. The statuses' MPI_ERROR is set only if one
// of them has failed.
FS_ALWAYS_INLINE int conclude_several(const request_list *list, int count, const int *indices,
                                      MPI_Status *statuses) {
    int failed = -1;
    for (int i = 0; i < count; i++) {
        int index = indices ? indices[i] : i;
        int outcome = conclude(list, index, statuses ? &statuses[i] : NULL);
        if (FS_LIKELY(outcome == MPI_SUCCESS && failed < 0)) continue;
        for (int before = 0; statuses && failed < 0 && before < i; before++)
            statuses[before].MPI_ERROR = MPI_SUCCESS;
        if (statuses) statuses[i].MPI_ERROR = outcome;
        if (outcome != MPI_SUCCESS) failed = index;
    }
    if (failed < 0) return MPI_SUCCESS;
    return fs_error(MPI_ERR_IN_STATUS, "request %d failed: %s", failed, fs_error_cause());
}

// Moves *first past the requests that are not pending, and returns whether that is all of them.
static inline bool none_pending(const request_list *list, int *first) {
    while (*first < list->count && !is_pending(list, *first)) ++*first;
    return *first == list->count;
}

static void list_all(void *requests, fs_awaited_list *awaited) {
    const request_list *list = requests;
    for (int index = 0; index < list->count; index++) {
        fs_request *request = started(list, index);
        awaited->request = index;
        if (request) fs_request_list_awaited(request, awaited);
    }
}

static void list_any(void *requests, fs_awaited_list *awaited) {
    awaited->needs_one_request = true;
    list_all(requests, awaited);
}

FS_ALWAYS_INLINE int await_all(const request_list *list, int *flag, bool *done) {
    bool silent;
    int first = 0;
    FS_TRY(check(list, &silent));
    if (list->how == WAIT) {
        FS_WAIT_ABOUT(list_all, (void *)list, silent, none_pending(list, &first));
        *done = true;
        return MPI_SUCCESS;
    }
    FS_CHECK_POINTER(flag);
    if (!none_pending(list, &first)) fs_wait_poll_politely();
    *flag = *done = none_pending(list, &first);
    return MPI_SUCCESS;
}

static int complete_one(request_list list, int *flag, MPI_Status *status) {
    bool done = false;
    FS_TRY(await_all(&list, flag, &done));
    return done ? conclude(&list, 0, status) : MPI_SUCCESS;
}

static int complete_all(request_list list, int *flag, MPI_Status *statuses) {
    bool done = false;
    FS_TRY(await_all(&list, flag, &done));
    return done ? conclude_several(&list, list.count, NULL, statuses) : MPI_SUCCESS;
}

// Lists up to `most` finished requests. Returns how many, or MPI_UNDEFINED if none was started.
static int list_finished(const request_list *list, int most, int *indices) {
    int found = 0;
    bool any_started = false;
    for (int index = 0; index < list->count && found < most; index++) {
        fs_request *request = started(list, index);
        any_started |= request != NULL;
        if (request && !fs_request_is_active(request)) indices[found++] = index;
    }
    return any_started ? found : MPI_UNDEFINED;
}

static int await_some(const request_list *list, int most, int *indices, int *found) {
    bool silent;
    FS_TRY(check(list, &silent));
    if (list->how == WAIT) {
        FS_WAIT_ABOUT(list_any, (void *)list, silent,
                      (*found = list_finished(list, most, indices)) != 0);
    } else if ((*found = list_finished(list, most, indices)) == 0) {
        fs_wait_poll_politely();
        *found = list_finished(list, most, indices);
    }
    return MPI_SUCCESS;
}

static int complete_any(request_list list, int *index, int *flag, MPI_Status *status) {
    int found = 0;
    FS_CHECK_POINTER(index);
    if (list.how != WAIT) FS_CHECK_POINTER(flag);
    FS_TRY(await_some(&list, 1, index, &found));
    if (flag) *flag = found != 0;
    if (found == 1) return conclude(&list, *index, status);
    *index = MPI_UNDEFINED;
    if (found == MPI_UNDEFINED) report_nothing(status);
    return MPI_SUCCESS;
}

static int complete_some(request_list list, int *outcount, int *indices, MPI_Status *statuses) {
    FS_CHECK_POINTER(outcount);
    if (list.count > 0) FS_CHECK_POINTER(indices);
    FS_TRY(await_some(&list, list.count, indices, outcount));
    return conclude_several(&list, *outcount, indices, statuses);
}

static request_list listed(completion_mode how, int count, const MPI_Request *handles) {
    return (request_list){count, (MPI_Request *)handles, how};
}

FS_PROFILED(MPI_Wait);
int PMPI_Wait(MPI_Request *request, MPI_Status *status) {
    return FS_CALL(FS_NO_OWNER, complete_one(listed(WAIT, 1, request), NULL, status));
}

FS_PROFILED(MPI_Test);
int PMPI_Test(MPI_Request *request, int *flag, MPI_Status *status) {
    return FS_CALL(FS_NO_OWNER, complete_one(listed(TEST, 1, request), flag, status));
}

FS_PROFILED(MPI_Request_get_status);
int PMPI_Request_get_status(MPI_Request request, int *flag, MPI_Status *status) {
    return FS_CALL(FS_NO_OWNER, complete_one(listed(ASK, 1, &request), flag, status));
}

FS_PROFILED(MPI_Waitall);
int PMPI_Waitall(int count, MPI_Request requests[], MPI_Status *statuses) {
    return FS_CALL(FS_NO_OWNER, complete_all(listed(WAIT, count, requests), NULL, statuses));
}

FS_PROFILED(MPI_Testall);
int PMPI_Testall(int count, MPI_Request requests[], int *flag, MPI_Status *statuses) {
    return FS_CALL(FS_NO_OWNER, complete_all(listed(TEST, count, requests), flag, statuses));
}

FS_PROFILED(MPI_Request_get_status_all);
int PMPI_Request_get_status_all(int count, const MPI_Request requests[], int *flag,
                                MPI_Status *statuses) {
    return FS_CALL(FS_NO_OWNER, complete_all(listed(ASK, count, requests), flag, statuses));
}

FS_PROFILED(MPI_Waitany);
int PMPI_Waitany(int count, MPI_Request requests[], int *index, MPI_Status *status) {
    return FS_CALL(FS_NO_OWNER, complete_any(listed(WAIT, count, requests), index, NULL, status));
}

FS_PROFILED(MPI_Testany);
int PMPI_Testany(int count, MPI_Request requests[], int *index, int *flag, MPI_Status *status) {
    return FS_CALL(FS_NO_OWNER, complete_any(listed(TEST, count, requests), index, flag, status));
}

FS_PROFILED(MPI_Request_get_status_any);
int PMPI_Request_get_status_any(int count, const MPI_Request requests[], int *index, int *flag,
                                MPI_Status *status) {
    return FS_CALL(FS_NO_OWNER, complete_any(listed(ASK, count, requests), index, flag, status));
}

FS_PROFILED(MPI_Waitsome);
int PMPI_Waitsome(int count, MPI_Request requests[], int *outcount, int indices[],
                  MPI_Status *statuses) {
    return FS_CALL(FS_NO_OWNER,
                   complete_some(listed(WAIT, count, requests), outcount, indices, statuses));
}

FS_PROFILED(MPI_Testsome);
int PMPI_Testsome(int count, MPI_Request requests[], int *outcount, int indices[],
                  MPI_Status *statuses) {
    return FS_CALL(FS_NO_OWNER,
                   complete_some(listed(TEST, count, requests), outcount, indices, statuses));
}

FS_PROFILED(MPI_Request_get_status_some);
int PMPI_Request_get_status_some(int count, const MPI_Request requests[], int *outcount,
                                 int indices[], MPI_Status *statuses) {
    return FS_CALL(FS_NO_OWNER,
                   complete_some(listed(ASK, count, requests), outcount, indices, statuses));
}

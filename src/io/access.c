// The life of a read or write: its place, its representation, its atomicity and its outcome.
#include "io/access.h"

#include "core/wait.h"
#include "datatype/external.h"

#include <fcntl.h>
#include <stdlib.h>

typedef struct {
    fs_access access;
    fs_request request;
    fs_buffer user;    // holds its type
    void *converted;   // the data in external32, if the view has that
    char *failed_path; // a request may outlive its file
} operation;

static int measure(const fs_file *file, const fs_file_call *call, size_t *bytes) {
    const fs_view *view = &file->view;
    FS_TRY(call->status);
    FS_TRY(fs_file_check_direction(file, call->routine.writes));
    if (call->routine.place != FS_AT_SHARED_POINTER) FS_TRY(fs_file_check_seekable(file));
    if (call->routine.collective) FS_TRY(fs_file_check_idle(file));
    size_t size = call->data.count * fs_datarep_size(view->datarep, call->data.type);
    if (size % view->etype_bytes)
        return fs_error(MPI_ERR_TYPE, "%zu bytes are not a whole number of etypes of %zu", size,
                        view->etype_bytes);
    *bytes = size;
    return MPI_SUCCESS;
}

// Checks a call, finds its range of the view, and moves its pointer past that.
static int place(fs_file *file, const fs_file_call *call, size_t *position, size_t *bytes) {
    size_t size = 0;
    int status = measure(file, call, &size);
    MPI_Offset etypes = (MPI_Offset)(size / file->view.etype_bytes);
    MPI_Offset offset = call->routine.place == FS_AT_OFFSET ? call->offset : file->pointer;
    if (call->routine.place == FS_AT_SHARED_POINTER)
        FS_TRY((call->routine.collective ? fs_file_claim_ordered
                                         : fs_file_claim_shared)(file, etypes, &offset));
    FS_TRY(status);
    FS_TRY(fs_view_locate(&file->view, offset, size, position));
    if (call->routine.place == FS_AT_OWN_POINTER) file->pointer += etypes;
    file->is_dirty |= call->routine.writes;
    *bytes = size;
    return MPI_SUCCESS;
}

static int convert(operation *self) {
    fs_access *access = &self->access;
    size_t bytes = access->bytes;
    if (!(self->converted = malloc(bytes))) {
        access->bytes = 0;
        return fs_error(MPI_ERR_NO_MEM, "no memory to convert %zu bytes to external32", bytes);
    }
    if (access->writes) fs_external_pack(&self->user, self->converted);
    access->data = fs_buffer_of_bytes(self->converted, bytes);
    return MPI_SUCCESS;
}

// Leaves `moved` as a count of the user's bytes. Only whole elements are converted.
static void finish(fs_access *access) {
    operation *self = FS_CONTAINER(access, operation, access);
    if (self->converted) {
        self->user.count = access->moved / self->user.type->external_size;
        if (!access->writes) fs_external_unpack(&self->user, self->converted);
        access->moved = fs_buffer_bytes(&self->user);
        free(self->converted);
    }
    if (access->batch.failure) self->failed_path = fs_duplicate(access->file->bytes.path);
    fs_datatype_release(self->user.type);
    fs_batch_destroy(&access->batch);
    access->file->accesses--;
    fs_request_complete(&self->request);
}

// A failure leaves an operation of no bytes, which must still be carried out: others may wait.
static int prepare(fs_file *file, const fs_file_call *call, operation *self) {
    bool writes = call->routine.writes;
    *self = (operation){
        {file, writes, .data = call->data, .batch = {&file->bytes, writes}, .finished = finish},
        .user = call->data};
    fs_datatype_retain(self->user.type);
    file->accesses++;
    FS_TRY(place(file, call, &self->access.position, &self->access.bytes));
    bool converts = file->view.datarep == FS_DATAREP_EXTERNAL32 && self->access.bytes > 0;
    return converts ? convert(self) : MPI_SUCCESS;
}

// A lock on its range keeps other ranks out. Threads share their rank's locks, so they take turns.
static int run_atomically(fs_access *access) {
    fs_file *file = access->file;
    off_t low = 0, length = 0; // to a lock, that is the whole file
    if (fs_view_ascends(&file->view, access->position, access->bytes)) {
        low = fs_view_offset(&file->view, access->position);
        length = fs_view_offset(&file->view, access->position + access->bytes - 1) + 1 - low;
    }
    FS_WAIT_TO_TAKE(!file->is_locking);
    file->is_locking = true;
    int status = fs_fbtl_lock(&file->bytes, access->writes ? F_WRLCK : F_RDLCK, low, length);
    if (status == MPI_SUCCESS) {
        fs_access_directly(access);
        status = fs_fbtl_lock(&file->bytes, F_UNLCK, low, length);
    } else {
        finish(access);
    }
    file->is_locking = false;
    return status;
}

// `kind` is NULL for a blocking call. An atomic access always blocks: it must not hold its lock
// while the user computes.
static int carry_out(fs_file *file, const fs_file_call *call, const fs_request_kind *kind,
                     operation *self) {
    int status = prepare(file, call, self);
    fs_access *access = &self->access;
    fs_request_init(&self->request, kind);
    access->blocking = !kind || file->is_atomic;
    if (file->is_atomic && access->bytes > 0) return run_atomically(access);
    if (call->routine.collective && !file->is_atomic && file->hints.aggregates &&
        file->comm->size > 1)
        fs_access_collectively(access);
    else
        fs_access_directly(access);
    return status;
}

static int outcome(const operation *self, MPI_Status *status) {
    const fs_access *access = &self->access;
    fs_status_set(status, MPI_ANY_SOURCE, MPI_ANY_TAG, access->moved);
    if (!self->failed_path) return MPI_SUCCESS;
    return fs_fbtl_error(access->batch.failure, access->writes ? "write" : "read",
                         self->failed_path);
}

static bool is_one_plain_transfer(const fs_file *file, const fs_file_call *call) {
    return !call->routine.collective && !file->is_atomic && file->view.tile->dense &&
           file->view.datarep != FS_DATAREP_EXTERNAL32 && call->data.type->dense &&
           fs_buffer_bytes(&call->data) > 0;
}

// The short path, which must cost next to nothing beside its system call.
static int transfer_plainly(fs_file *file, const fs_file_call *call, MPI_Status *status) {
    size_t position;
    struct iovec memory = {fs_buffer_start(&call->data)};
    FS_TRY(place(file, call, &position, &memory.iov_len));
    off_t offset = fs_view_offset(&file->view, position);
    fs_fbtl_transfer transfer = {&file->bytes, call->routine.writes, 0, offset, &memory, 1};
    fs_fbtl_run(&transfer, 1);
    fs_status_set(status, MPI_ANY_SOURCE, MPI_ANY_TAG, (size_t)(transfer.offset - offset));
    return fs_fbtl_outcome(&transfer);
}

int fs_file_access(fs_file *file, const fs_file_call *call, MPI_Status *status) {
    if (is_one_plain_transfer(file, call)) return transfer_plainly(file, call, status);
    operation self;
    int code = carry_out(file, call, NULL, &self);
    if (code == MPI_SUCCESS) code = outcome(&self, status);
    free(self.failed_path);
    return code;
}

// ---- As a request

static int report_request(fs_request *request, MPI_Status *status) {
    return outcome(FS_CONTAINER(request, operation, request), status);
}

static void destroy_request(fs_request *request) {
    operation *self = FS_CONTAINER(request, operation, request);
    free(self->failed_path);
    free(self);
}

int fs_file_start(fs_file *file, const fs_file_call *call, fs_request **out) {
    static const fs_request_kind kind = {.report = report_request, .destroy = destroy_request};
    operation *self = FS_NEW(operation);
    int status = carry_out(file, call, &kind, self);
    if (status == MPI_SUCCESS)
        *out = &self->request;
    else
        fs_request_free(&self->request);
    return status;
}

int fs_file_begin_split(fs_file *file, const fs_file_call *call) {
    FS_TRY(fs_file_start(file, call, &file->split));
    file->split_routine = call->routine;
    return MPI_SUCCESS;
}

int fs_file_end_split(fs_file *file, fs_file_routine routine, MPI_Status *status) {
    fs_request *request = file->split;
    if (!request || routine.writes != file->split_routine.writes ||
        routine.place != file->split_routine.place)
        return fs_error(MPI_ERR_REQUEST, "no split collective of this kind has begun on %s",
                        file->bytes.path);
    fs_request_wait(request);
    file->split = NULL;
    int code = fs_request_report(request, status);
    fs_request_free(request);
    return code;
}

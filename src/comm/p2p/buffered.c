// An attached buffer is only a limit: its size bounds the bytes in flight, but the copies are
// on the heap. So it cannot fragment, and whatever fits the standard's model of a queue fits here.
#include "comm/p2p/buffered.h"

#include "core/error.h"
#include "core/map.h"
#include "core/wait.h"

#include <stdlib.h>

typedef struct pending_send {
    fs_transfer transfer;
    struct attached_buffer *charged;
    uint64_t serial;
    TAILQ_ENTRY(pending_send) link;
    char data[];
} pending_send;

typedef struct attached_buffer {
    void *address;
    size_t bytes, used;
    uint64_t last_serial;
    TAILQ_HEAD(, pending_send) pending; // oldest first
    unsigned references;                // the attachment, and each flush
} attached_buffer;

static fs_map attached_buffers;

static attached_buffer *attached_buffer_of(const void *owner) {
    return owner ? fs_map_find(&attached_buffers, (uintptr_t)owner) : NULL;
}

static void release(attached_buffer *buffer) {
    if (--buffer->references == 0) free(buffer);
}

int fs_buffered_attach(const void *owner, void *address, size_t bytes) {
    if (attached_buffer_of(owner)) return fs_error(MPI_ERR_BUFFER, "a buffer is already attached");
    attached_buffer *buffer = FS_NEW(attached_buffer);
    buffer->address = address;
    buffer->bytes = address == MPI_BUFFER_AUTOMATIC ? 0 : bytes;
    buffer->references = 1;
    TAILQ_INIT(&buffer->pending);
    fs_map_set(&attached_buffers, (uintptr_t)owner, buffer);
    return MPI_SUCCESS;
}

static void list_up_to(attached_buffer *buffer, uint64_t serial, fs_awaited_list *list) {
    pending_send *send;
    TAILQ_FOREACH (send, &buffer->pending, link)
        if (send->serial <= serial) fs_transfer_list_awaited(&send->transfer, list);
}

static void list_all(void *buffer, fs_awaited_list *list) { list_up_to(buffer, UINT64_MAX, list); }

void fs_buffered_detach(const void *owner, void **address, size_t *bytes) {
    attached_buffer *buffer = attached_buffer_of(owner);
    *address = buffer ? buffer->address : NULL;
    *bytes = buffer ? buffer->bytes : 0;
    if (!buffer) return;
    fs_map_remove(&attached_buffers, (uintptr_t)owner);
    if (attached_buffers.count == 0) fs_map_clear(&attached_buffers, NULL);
    FS_WAIT_FOR(list_all, buffer, TAILQ_EMPTY(&buffer->pending));
    release(buffer);
}

void fs_buffered_close(const void *owner) {
    fs_buffered_detach(owner, &(void *){NULL}, &(size_t){0});
}

// ---- Flushing

typedef struct {
    fs_request request;
    attached_buffer *buffer;
    uint64_t last_serial;
} flush;

static bool test_flush(fs_request *request) {
    const flush *self = FS_CONTAINER(request, flush, request);
    const pending_send *oldest = TAILQ_FIRST(&self->buffer->pending);
    return !oldest || oldest->serial > self->last_serial;
}

static void destroy_flush(fs_request *request) {
    flush *self = FS_CONTAINER(request, flush, request);
    release(self->buffer);
    free(self);
}

static void list_flush(fs_request *request, fs_awaited_list *list) {
    const flush *self = FS_CONTAINER(request, flush, request);
    list_up_to(self->buffer, self->last_serial, list);
}

fs_request *fs_buffered_flush_request(const void *owner) {
    static const fs_request_kind kind = {
        .test = test_flush, .destroy = destroy_flush, .list_awaited = list_flush};
    attached_buffer *buffer = attached_buffer_of(owner);
    if (!buffer) return fs_request_finished();
    flush *self = FS_NEW(flush);
    fs_request_init(&self->request, &kind);
    self->buffer = buffer;
    self->last_serial = buffer->last_serial;
    buffer->references++;
    return &self->request;
}

void fs_buffered_flush(const void *owner) {
    fs_request *request = fs_buffered_flush_request(owner);
    fs_request_wait(request);
    fs_request_free(request);
}

// ---- Sending

static void on_sent(fs_transfer *transfer) {
    pending_send *sent = FS_CONTAINER(transfer, pending_send, transfer);
    sent->charged->used -= transfer->buffer.count;
    TAILQ_REMOVE(&sent->charged->pending, sent, link);
    free(sent);
}

static bool has_room(const attached_buffer *buffer, size_t bytes) {
    return buffer->address == MPI_BUFFER_AUTOMATIC || bytes <= buffer->bytes - buffer->used;
}

int fs_buffered_send(const fs_p2p *send) {
    if (send->envelope.peer == MPI_PROC_NULL) return MPI_SUCCESS;
    size_t bytes = fs_buffer_bytes(&send->buffer);
    attached_buffer *buffer = attached_buffer_of(send->comm);
    if (!buffer) buffer = attached_buffer_of(send->session);
    if (!buffer) buffer = attached_buffer_of(MPI_COMM_NULL);
    if (!buffer) return fs_error(MPI_ERR_BUFFER, "a buffered send needs an attached buffer");
    // A task could give up the engine lock, and so let another thread detach the buffer.
    while (!has_room(buffer, bytes))
        if (!fs_progress_poll_sources())
            return fs_error(MPI_ERR_BUFFER,
                            "the message has %zu bytes, and %zu of the buffer's %zu are free",
                            bytes, buffer->bytes - buffer->used, buffer->bytes);

    pending_send *copy = malloc(sizeof *copy + bytes);
    if (!copy) return fs_error(MPI_ERR_NO_MEM, "no memory to buffer %zu bytes", bytes);
    if (bytes) fs_buffer_pack(&send->buffer, 0, bytes, copy->data);
    copy->charged = buffer;
    copy->serial = ++buffer->last_serial;
    buffer->used += bytes;
    TAILQ_INSERT_TAIL(&buffer->pending, copy, link);
    fs_p2p_prepare(send, &copy->transfer, on_sent);
    copy->transfer.buffer = fs_buffer_of_bytes(copy->data, bytes);
    fs_transfer_send(&copy->transfer, false);
    return MPI_SUCCESS;
}

// An attached buffer is an allowance: its size bounds the bytes in flight, but the copies are on
// the heap. So it cannot fragment, and whatever fits the standard's model of a queue fits here.
#include "comm/p2p/buffered.h"

#include "core/error.h"
#include "core/map.h"
#include "core/progress.h"

#include <stdlib.h>

typedef struct parcel {
    fs_transfer transfer;
    struct allowance *charged;
    uint64_t serial;
    TAILQ_ENTRY(parcel) link;
    char data[];
} parcel;

typedef struct allowance {
    void *address;
    size_t bytes, used;
    uint64_t last_serial;
    TAILQ_HEAD(, parcel) parcels; // oldest first
    unsigned references;          // the attachment, and each flush
} allowance;

static fs_map allowances;

static allowance *allowance_of(const void *owner) {
    return owner ? fs_map_find(&allowances, (uintptr_t)owner) : NULL;
}

static void release(allowance *buffer) {
    if (--buffer->references == 0) free(buffer);
}

int fs_buffered_attach(const void *owner, void *address, size_t bytes) {
    if (allowance_of(owner)) return fs_error(MPI_ERR_BUFFER, "a buffer is already attached");
    allowance *buffer = FS_NEW(allowance);
    buffer->address = address;
    buffer->bytes = address == MPI_BUFFER_AUTOMATIC ? 0 : bytes;
    buffer->references = 1;
    TAILQ_INIT(&buffer->parcels);
    fs_map_set(&allowances, (uintptr_t)owner, buffer);
    return MPI_SUCCESS;
}

void fs_buffered_detach(const void *owner, void **address, size_t *bytes) {
    allowance *buffer = allowance_of(owner);
    *address = buffer ? buffer->address : NULL;
    *bytes = buffer ? buffer->bytes : 0;
    if (!buffer) return;
    fs_map_remove(&allowances, (uintptr_t)owner);
    if (allowances.count == 0) fs_map_clear(&allowances, NULL);
    FS_WAIT_UNTIL(TAILQ_EMPTY(&buffer->parcels));
    release(buffer);
}

// ---- Flushing

typedef struct {
    fs_request request;
    allowance *buffer;
    uint64_t last_serial;
} flush;

static bool test_flush(fs_request *request) {
    const flush *self = FS_CONTAINER(request, flush, request);
    const parcel *oldest = TAILQ_FIRST(&self->buffer->parcels);
    return !oldest || oldest->serial > self->last_serial;
}

static void destroy_flush(fs_request *request) {
    flush *self = FS_CONTAINER(request, flush, request);
    release(self->buffer);
    free(self);
}

fs_request *fs_buffered_flush_request(const void *owner) {
    static const fs_request_kind kind = {.test = test_flush, .destroy = destroy_flush};
    allowance *buffer = allowance_of(owner);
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

static void parcel_sent(fs_transfer *transfer) {
    parcel *sent = FS_CONTAINER(transfer, parcel, transfer);
    sent->charged->used -= transfer->buffer.count;
    TAILQ_REMOVE(&sent->charged->parcels, sent, link);
    free(sent);
}

static bool has_room(const allowance *buffer, size_t bytes) {
    return buffer->address == MPI_BUFFER_AUTOMATIC || bytes <= buffer->bytes - buffer->used;
}

int fs_buffered_send(const fs_p2p *send) {
    if (send->envelope.peer == MPI_PROC_NULL) return MPI_SUCCESS;
    size_t bytes = fs_buffer_bytes(&send->buffer);
    allowance *buffer = allowance_of(send->comm);
    if (!buffer) buffer = allowance_of(send->session);
    if (!buffer) buffer = allowance_of(MPI_COMM_NULL);
    if (!buffer) return fs_error(MPI_ERR_BUFFER, "a buffered send needs an attached buffer");
    while (!has_room(buffer, bytes))
        if (!fs_progress_poll())
            return fs_error(MPI_ERR_BUFFER,
                            "the message has %zu bytes, and %zu of the buffer's %zu are free",
                            bytes, buffer->bytes - buffer->used, buffer->bytes);

    parcel *copy = malloc(sizeof *copy + bytes);
    if (!copy) return fs_error(MPI_ERR_NO_MEM, "no memory to buffer %zu bytes", bytes);
    if (bytes) fs_buffer_pack(&send->buffer, 0, bytes, copy->data);
    copy->charged = buffer;
    copy->serial = ++buffer->last_serial;
    buffer->used += bytes;
    TAILQ_INSERT_TAIL(&buffer->parcels, copy, link);
    fs_p2p_prepare(send, &copy->transfer, parcel_sent);
    copy->transfer.buffer = fs_buffer_of_bytes(copy->data, bytes);
    fs_transfer_send(&copy->transfer, false);
    return MPI_SUCCESS;
}

// When it is made, a partitioned send tells its receive how it is cut, and names a new context.
// After that each of its partitions is an ordinary message there, tagged with its number.
#include "comm/p2p/partitioned.h"

#include "comm/p2p/observer.h"
#include "core/error.h"
#include "core/tsan.h"
#include "core/wait.h"

#include <stdlib.h>

typedef struct {
    uint64_t context, pieces, piece_bytes;
} terms;

// Apart from its request, which may be freed first.
typedef struct {
    fs_transfer transfer;
    terms terms;
    struct partitioned *listener;
} introduction;

// One of the sender's partitions, on either side.
typedef struct {
    fs_transfer transfer;
    struct partitioned *whole;
    bool started;
} piece;

typedef struct partitioned {
    fs_request request;
    fs_p2p call;
    int partitions;
    introduction *awaited; // a receive's, until it has come
    terms terms;
    piece *pieces;
    size_t unfinished;
    char *staging; // for a receive that is not contiguous, which the pieces may cut anywhere
    bool faulted;
} partitioned;

static partitioned *whole_of(fs_request *request) {
    return FS_CONTAINER(request, partitioned, request);
}

static bool is_receive(const partitioned *self) { return self->call.mode == FS_RECEIVE; }

static void finish_one(partitioned *self) {
    if (--self->unfinished == 0) fs_request_complete(&self->request);
}

static void piece_finished(fs_transfer *transfer) {
    partitioned *self = FS_CONTAINER(transfer, piece, transfer)->whole;
    const fs_buffer *part = &transfer->buffer;
    if (self->staging && part->count)
        fs_buffer_unpack(&self->call.buffer, part->base - (uintptr_t)self->staging, part->count,
                         (void *)part->base);
    self->faulted |= transfer->fate == FS_TRANSFER_FAULTED;
    finish_one(self);
}

static fs_buffer buffer_of_piece(const partitioned *self, size_t index) {
    const fs_buffer *all = &self->call.buffer;
    if (!is_receive(self)) {
        size_t count = all->count / self->terms.pieces;
        return (fs_buffer){all->base + index * count * (uintptr_t)all->type->extent, count,
                           all->type};
    }
    size_t room = fs_buffer_bytes(all), position = FS_MIN(index * self->terms.piece_bytes, room);
    uintptr_t start = (uintptr_t)(self->staging ? self->staging : fs_buffer_start(all));
    return fs_buffer_of_bytes((void *)(start + position),
                              FS_MIN(self->terms.piece_bytes, room - position));
}

static void cut(partitioned *self, const terms *agreed) {
    self->terms = *agreed;
    self->pieces = fs_allocate_zeroed(agreed->pieces + 1, sizeof(piece));
    for (size_t index = 0; index < agreed->pieces; index++) {
        fs_p2p part = {.buffer = buffer_of_piece(self, index),
                       .envelope = {agreed->context, self->call.envelope.peer, (int)index}};
        fs_p2p_prepare(&part, &self->pieces[index].transfer, piece_finished);
        self->pieces[index].whole = self;
    }
}

static void begin_round(partitioned *self) {
    self->unfinished = self->terms.pieces + 1; // one more, so that it cannot end inside the loop
    self->faulted = false;
    for (size_t index = 0; index < self->terms.pieces; index++) {
        self->pieces[index].started = is_receive(self);
        if (is_receive(self)) fs_transfer_receive(&self->pieces[index].transfer);
    }
    finish_one(self);
}

static void introduced(fs_transfer *transfer) {
    introduction *note = FS_CONTAINER(transfer, introduction, transfer);
    partitioned *self = note->listener;
    if (self) {
        self->awaited = NULL;
        cut(self, &note->terms);
        if (self->request.state == FS_REQUEST_ACTIVE) begin_round(self);
    }
    free(note);
}

static int start(fs_request *request) {
    if (!whole_of(request)->awaited) begin_round(whole_of(request));
    return MPI_SUCCESS;
}

static void tell_of_arrivals(const partitioned *self) {
    for (size_t i = 0; fs_message_observer && !self->awaited && i < self->terms.pieces; i++)
        if (self->pieces[i].transfer.parts == 0)
            FS_OBSERVE_MESSAGE(seen, self->pieces[i].transfer.mark);
}

static int report(fs_request *request, MPI_Status *status) {
    const partitioned *self = whole_of(request);
    if (!is_receive(self)) return MPI_SUCCESS;
    tell_of_arrivals(self);
    bool from_nobody = self->call.envelope.peer == MPI_PROC_NULL;
    fs_transfer all = {.buffer = self->call.buffer,
                       .rank = self->call.rank,
                       .tag = from_nobody ? MPI_ANY_TAG : self->call.envelope.tag,
                       .bytes = self->terms.pieces * self->terms.piece_bytes,
                       .fate = self->faulted ? FS_TRANSFER_FAULTED : FS_TRANSFER_SOUND};
    return fs_transfer_report(&all, status);
}

static void destroy(fs_request *request) {
    partitioned *self = whole_of(request);
    if (self->awaited) self->awaited->listener = NULL;
    fs_datatype_release(self->call.buffer.type);
    free(self->staging);
    free(self->pieces);
    free(self);
}

// The pieces have a context and tags of their own, which would mean nothing to the user.
static void list_awaited(fs_request *request, fs_awaited_list *list) {
    const partitioned *self = whole_of(request);
    unsigned kinds = self->awaited ? 1U << FS_AWAIT_MESSAGE : 0;
    for (size_t index = 0; index < self->terms.pieces; index++) {
        const piece *part = &self->pieces[index];
        if (!part->started)
            kinds |= 1U << FS_AWAIT_PARTITIONS;
        else if (part->transfer.parts > 0)
            kinds |= 1U << fs_transfer_awaits(&part->transfer);
    }
    for (unsigned awaited = 0; kinds >> awaited; awaited++)
        if (kinds >> awaited & 1) fs_awaited_add_message(list, awaited, &self->call.envelope);
}

static const fs_request_kind kind = {
    .start = start, .report = report, .destroy = destroy, .list_awaited = list_awaited};

static void introduce(partitioned *self) {
    introduction *note = FS_NEW(introduction);
    fs_p2p_prepare(&self->call, &note->transfer, introduced);
    note->transfer.buffer = fs_buffer_of_bytes(&note->terms, sizeof note->terms);
    if (is_receive(self)) {
        note->listener = self;
        self->awaited = note;
        fs_transfer_receive(&note->transfer);
        return;
    }
    size_t pieces = (size_t)self->partitions;
    note->terms = (terms){fs_context_create() + FS_LANE_PARTITIONED, pieces,
                          pieces ? fs_buffer_bytes(&self->call.buffer) / pieces : 0};
    cut(self, &note->terms);
    fs_transfer_send(&note->transfer, false);
}

int fs_partitioned_create(const fs_p2p *call, int partitions, fs_request **out) {
    size_t bytes = fs_buffer_bytes(&call->buffer);
    bool staged = call->mode == FS_RECEIVE && bytes && !fs_buffer_is_contiguous(&call->buffer);
    char *staging = staged ? malloc(bytes) : NULL;
    if (staged && !staging) return fs_error(MPI_ERR_NO_MEM, "no memory to stage %zu bytes", bytes);
    partitioned *self = FS_NEW(partitioned);
    *self = (partitioned){.call = *call, .partitions = partitions, .staging = staging};
    fs_request_init_persistent(&self->request, &kind);
    fs_datatype_retain(call->buffer.type);
    *out = &self->request;
    introduce(self);
    return MPI_SUCCESS;
}

static int check(fs_request *request, bool receive, int partition) {
    if (request->kind != &kind || is_receive(whole_of(request)) != receive)
        return fs_error(MPI_ERR_REQUEST, "the request is not a partitioned %s",
                        receive ? "receive" : "send");
    if (partition < 0 || partition >= whole_of(request)->partitions)
        return fs_error(MPI_ERR_ARG, "there is no partition %d among the request's %d", partition,
                        whole_of(request)->partitions);
    return MPI_SUCCESS;
}

int fs_partitioned_ready(fs_request *request, int partition) {
    FS_TRY(check(request, false, partition));
    piece *ready = &whole_of(request)->pieces[partition];
    if (request->state == FS_REQUEST_INACTIVE)
        return fs_error(MPI_ERR_REQUEST, "the request has not been started");
    if (ready->started) return fs_error(MPI_ERR_ARG, "partition %d is already ready", partition);
    ready->started = true;
    fs_transfer_send(&ready->transfer, false);
    return MPI_SUCCESS;
}

static bool has_arrived(const partitioned *self, size_t partition) {
    if (self->request.state != FS_REQUEST_ACTIVE) return true;
    if (self->awaited || self->terms.piece_bytes == 0) return false;
    size_t bytes = fs_buffer_bytes(&self->call.buffer) / (size_t)self->partitions;
    size_t step = self->terms.piece_bytes, end = (partition + 1) * bytes;
    for (size_t i = partition * bytes / step; i < self->terms.pieces && i * step < end; i++)
        if (self->pieces[i].transfer.parts) return false;
    return true;
}

int fs_partitioned_arrived(fs_request *request, int partition, bool *out) {
    FS_TRY(check(request, true, partition));
    if (!has_arrived(whole_of(request), (size_t)partition)) fs_wait_poll_politely();
    *out = has_arrived(whole_of(request), (size_t)partition);
    if (!*out) return MPI_SUCCESS;
    fs_tsan_tell(FS_TSAN_ACQUIRE);
    tell_of_arrivals(whole_of(request));
    return MPI_SUCCESS;
}

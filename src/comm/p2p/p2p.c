#include "comm/p2p/p2p.h"

#include "comm/p2p/buffered.h"
#include "comm/p2p/observer.h"
#include "core/error.h"
#include "core/tsan.h"
#include "core/wait.h"

#include <stdlib.h>

// The blocking forms hold a derived type, since another thread may free it while this one waits.

static FS_NOINLINE int send_and_wait(const fs_p2p *send) {
    if (send->mode == FS_SEND_BUFFERED) return fs_buffered_send(send);
    fs_datatype *derived = send->buffer.type->predefined ? NULL : send->buffer.type;
    if (derived) fs_datatype_retain(derived);
    fs_transfer transfer;
    fs_p2p_prepare(send, &transfer, NULL);
    fs_transfer_send(&transfer, send->mode == FS_SEND_SYNCHRONOUS);
    FS_WAIT_FOR(fs_transfer_list_awaited, &transfer, transfer.parts == 0);
    if (send->mode == FS_SEND_SYNCHRONOUS) {
        fs_tsan_tell(FS_TSAN_ACQUIRE);
        FS_OBSERVE_MESSAGE(acknowledged, &send->envelope);
    }
    if (derived) fs_datatype_release(derived);
    return MPI_SUCCESS;
}

int fs_p2p_send(const fs_p2p *send) {
    bool has_left = send->mode == FS_SEND_STANDARD &&
                    fs_transfer_try_send(&send->envelope, send->rank, &send->buffer);
    return has_left ? MPI_SUCCESS : send_and_wait(send);
}

int fs_p2p_receive(const fs_p2p *receive, MPI_Status *status) {
    fs_datatype *derived = receive->buffer.type->predefined ? NULL : receive->buffer.type;
    if (derived) fs_datatype_retain(derived);
    fs_transfer transfer;
    fs_p2p_prepare(receive, &transfer, NULL);
    fs_transfer_receive(&transfer);
    FS_WAIT_FOR(fs_transfer_list_awaited, &transfer, transfer.parts == 0);
    int outcome = fs_transfer_report(&transfer, status);
    if (derived) fs_datatype_release(derived);
    return outcome;
}

static void list_probed(void *wanted, fs_awaited_list *list) {
    fs_awaited_add_message(list, FS_AWAIT_MESSAGE, wanted);
}

fs_message *fs_p2p_probe(const fs_envelope *wanted, bool wait, MPI_Status *status) {
    fs_message *message = fs_match_find(wanted);
    if (!message && wait) {
        FS_WAIT_FOR(list_probed, (void *)wanted, (message = fs_match_find(wanted)));
    } else if (!message) {
        fs_wait_poll_politely();
        message = fs_match_find(wanted);
    }
    if (!message) return NULL;
    fs_status_set(status, message->rank, message->entries[0].key.tag, message->offer.bytes);
    fs_tsan_tell(FS_TSAN_ACQUIRE);
    return message;
}

// ---- One send or receive as a request

typedef struct {
    fs_request request;
    fs_p2p call;
    fs_transfer transfer;
} single;

static single *single_of(fs_request *request) { return FS_CONTAINER(request, single, request); }

static void single_finished(fs_transfer *transfer) {
    fs_request_complete(&FS_CONTAINER(transfer, single, transfer)->request);
}

static int start_single(fs_request *request) {
    single *self = single_of(request);
    if (self->call.mode == FS_RECEIVE) {
        fs_transfer_receive(&self->transfer);
    } else if (self->call.mode == FS_SEND_BUFFERED) {
        FS_TRY(fs_buffered_send(&self->call));
        self->transfer.fate = FS_TRANSFER_SOUND;
        request->state = FS_REQUEST_FINISHED;
    } else {
        fs_transfer_send(&self->transfer, self->call.mode == FS_SEND_SYNCHRONOUS);
    }
    return MPI_SUCCESS;
}

static int cancel_single(fs_request *request) {
    single *self = single_of(request);
    if (request->state != FS_REQUEST_ACTIVE) return MPI_SUCCESS;
    if (self->call.mode == FS_RECEIVE)
        fs_transfer_cancel_receive(&self->transfer);
    else
        fs_transfer_cancel_send(&self->transfer);
    return MPI_SUCCESS;
}

static int report_single(fs_request *request, MPI_Status *status) {
    single *self = single_of(request);
    if (self->transfer.fate == FS_TRANSFER_CANCELLED)
        status->MPI_internal[FS_STATUS_CANCELLED] = true;
    else if (self->call.mode == FS_RECEIVE)
        return fs_transfer_report(&self->transfer, status);
    else if (self->call.mode == FS_SEND_SYNCHRONOUS)
        FS_OBSERVE_MESSAGE(acknowledged, &self->call.envelope);
    return MPI_SUCCESS;
}

static void destroy_single(fs_request *request) {
    fs_datatype_release(single_of(request)->call.buffer.type);
    free(single_of(request));
}

static void list_single(fs_request *request, fs_awaited_list *list) {
    fs_transfer_list_awaited(&single_of(request)->transfer, list);
}

static single *create_single(const fs_p2p *call, bool persistent) {
    static const fs_request_kind kind = {.start = start_single,
                                         .cancel = cancel_single,
                                         .report = report_single,
                                         .destroy = destroy_single,
                                         .list_awaited = list_single};
    single *self = fs_allocate(sizeof *self);
    persistent ? fs_request_init_persistent(&self->request, &kind)
               : fs_request_init(&self->request, &kind);
    self->call = *call;
    fs_p2p_prepare(call, &self->transfer, single_finished);
    fs_datatype_retain(call->buffer.type);
    return self;
}

int fs_p2p_request(const fs_p2p *call, bool persistent, fs_request **out) {
    fs_request *request = &create_single(call, persistent)->request;
    int status = persistent ? MPI_SUCCESS : start_single(request);
    if (status == MPI_SUCCESS)
        *out = request;
    else
        destroy_single(request);
    return status;
}

fs_request *fs_p2p_message_request(fs_message *message, const fs_buffer *into) {
    single *self = create_single(
        &(fs_p2p){.buffer = *into, .envelope.peer = MPI_PROC_NULL, .mode = FS_RECEIVE}, false);
    fs_tsan_tell(FS_TSAN_RELEASE);
    if (message) {
        *fs_transfer_envelope(&self->transfer) = message->entries[0].key;
        FS_OBSERVE_MESSAGE(receiving, &message->entries[0].key);
        fs_transfer_receive_message(&self->transfer, message);
    } else {
        fs_transfer_receive(&self->transfer);
    }
    return &self->request;
}

// ---- A send and a receive together

typedef struct {
    fs_request request;
    fs_transfer send, receive;
    unsigned unfinished;
    void *copy; // of the outgoing data, when the incoming replaces it
} pair;

static pair *pair_of(fs_request *request) { return FS_CONTAINER(request, pair, request); }

static void finish_half(pair *self) {
    if (--self->unfinished == 0) fs_request_complete(&self->request);
}

static void send_finished(fs_transfer *send) { finish_half(FS_CONTAINER(send, pair, send)); }

static void receive_finished(fs_transfer *receive) {
    finish_half(FS_CONTAINER(receive, pair, receive));
}

static int report_pair(fs_request *request, MPI_Status *status) {
    return fs_transfer_report(&pair_of(request)->receive, status);
}

static void clear_pair(pair *self) {
    fs_datatype_release(self->send.buffer.type);
    fs_datatype_release(self->receive.buffer.type);
    free(self->copy);
}

static void destroy_pair(fs_request *request) {
    clear_pair(pair_of(request));
    free(pair_of(request));
}

static void list_pair(fs_request *request, fs_awaited_list *list) {
    fs_transfer_list_awaited(&pair_of(request)->receive, list);
    fs_transfer_list_awaited(&pair_of(request)->send, list);
}

static int start_pair(pair *self, const fs_p2p *send, const fs_p2p *receive, bool replace) {
    static const fs_request_kind kind = {
        .report = report_pair, .destroy = destroy_pair, .list_awaited = list_pair};
    fs_request_init(&self->request, &kind);
    fs_p2p_prepare(send, &self->send, send_finished);
    fs_p2p_prepare(receive, &self->receive, receive_finished);
    self->unfinished = 2;
    self->copy = NULL;
    size_t bytes = fs_buffer_bytes(&send->buffer);
    if (replace && bytes) {
        self->copy = malloc(bytes);
        if (!self->copy)
            return fs_error(MPI_ERR_NO_MEM, "no memory to set %zu outgoing bytes aside", bytes);
        fs_buffer_pack(&send->buffer, 0, bytes, self->copy);
        self->send.buffer = fs_buffer_of_bytes(self->copy, bytes);
    }
    fs_datatype_retain(self->send.buffer.type);
    fs_datatype_retain(self->receive.buffer.type);
    fs_transfer_send(&self->send, false);
    fs_transfer_receive(&self->receive);
    return MPI_SUCCESS;
}

int fs_p2p_exchange(const fs_p2p *send, const fs_p2p *receive, bool replace, MPI_Status *status) {
    pair both;
    FS_TRY(start_pair(&both, send, receive, replace));
    FS_WAIT_FOR(fs_request_list_awaited, &both.request, both.unfinished == 0);
    int outcome = fs_transfer_report(&both.receive, status);
    clear_pair(&both);
    return outcome;
}

int fs_p2p_exchange_request(const fs_p2p *send, const fs_p2p *receive, bool replace,
                            fs_request **out) {
    pair *both = fs_allocate(sizeof *both);
    int status = start_pair(both, send, receive, replace);
    if (status == MPI_SUCCESS)
        *out = &both->request;
    else
        free(both);
    return status;
}

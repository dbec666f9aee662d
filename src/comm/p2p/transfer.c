// Starting transfers, and meeting the messages that arrive. Small ones travel with their envelope;
// large and synchronous ones are only offered, and rendezvous.c moves their data.
#include "comm/p2p/wire.h"

#include "comm/p2p/observer.h"
#include "comm/status.h"
#include "core/error.h"
#include "datatype/tsan.h"

#include <stdlib.h>

enum { EAGER_LIMIT = FS_MTL_INLINE_MAX };

const fs_p2p_observer *fs_message_observer;

static void part_done(fs_completion *part) {
    fs_transfer_finish_part(FS_CONTAINER(part, fs_transfer, part));
}

// A receive releases too, since a synchronous send learns of it. The buffers of a collective's
// messages are left out: any thread may start those.
static FS_NOINLINE void tell_tsan(const fs_envelope *with, const fs_buffer *buffer,
                                  bool is_receive) {
    if (with->peer == MPI_PROC_NULL) return;
    if (with->context % FS_LANES == FS_LANE_USER) fs_buffer_tell_tsan(buffer, is_receive);
    fs_tsan_annotate(FS_TSAN_RELEASE);
}

static void begin(fs_transfer *transfer) {
    transfer->parts = 1;
    transfer->part.done = part_done;
    transfer->posting.order = 0;
    transfer->fate = FS_TRANSFER_SOUND;
    transfer->is_reported = transfer->is_in_flight = false;
    transfer->offer = 0;
}

static fs_wire_envelope wire_envelope(const fs_envelope *to, int rank, fs_wire_kind kind) {
    return (fs_wire_envelope){{kind & 0xff, (unsigned)rank & 0xffffff}, to->tag, to->context};
}

static void send_offer(fs_transfer *send, fs_wire_kind kind) {
    const fs_buffer *buffer = &send->buffer;
    fs_wire_offer header = {
        wire_envelope(fs_transfer_envelope(send), send->rank, kind),
        {fs_buffer_bytes(buffer), send->offer,
         fs_buffer_is_contiguous(buffer) ? (uintptr_t)fs_buffer_start(buffer) : 0, send->key}};
    fs_mtl_send(fs_transfer_envelope(send)->peer, FS_CHANNEL_MESSAGE, &header, sizeof header, NULL,
                NULL);
}

bool fs_transfer_try_send(const fs_envelope *to, int rank, const fs_buffer *buffer) {
    size_t bytes = fs_buffer_bytes(buffer);
    if (to->peer == MPI_PROC_NULL || bytes == 0 || bytes > EAGER_LIMIT || !buffer->type->dense)
        return false;
    if (FS_UNLIKELY(fs_tsan_is_on)) tell_tsan(to, buffer, false);
    FS_OBSERVE_MESSAGE(sending, to, buffer);
    fs_wire_envelope header = wire_envelope(to, rank, FS_WIRE_EAGER);
    return fs_mtl_try_send(to->peer, FS_CHANNEL_MESSAGE, &header, sizeof header,
                           fs_buffer_start(buffer), bytes);
}

void fs_transfer_send(fs_transfer *send, bool synchronous) {
    if (FS_UNLIKELY(fs_tsan_is_on)) tell_tsan(fs_transfer_envelope(send), &send->buffer, false);
    FS_OBSERVE_MESSAGE(sending, fs_transfer_envelope(send), &send->buffer);
    begin(send);
    int peer = fs_transfer_envelope(send)->peer;
    if (FS_UNLIKELY(peer == MPI_PROC_NULL)) {
        fs_transfer_finish_part(send);
    } else if (!synchronous && fs_buffer_bytes(&send->buffer) <= EAGER_LIMIT) {
        fs_wire_envelope header =
            wire_envelope(fs_transfer_envelope(send), send->rank, FS_WIRE_EAGER);
        fs_mtl_send(peer, FS_CHANNEL_MESSAGE, &header, sizeof header, &send->buffer, &send->part);
    } else {
        fs_rendezvous_prepare(send, peer);
        send_offer(send, FS_WIRE_OFFER);
    }
}

// A receive has met its message. `data` is that of an eager one.
static inline void deliver(fs_transfer *receive, const fs_envelope *from, int rank,
                           const fs_offer *offer, const void *data, uint64_t mark) {
    receive->mark = mark;
    receive->rank = rank;
    receive->tag = from->tag;
    receive->bytes = offer->bytes;
    if (offer->send) {
        FS_OBSERVE_MESSAGE(accepting, from);
        fs_rendezvous_accept(receive, from->peer, offer);
        return;
    }
    size_t fitting = FS_MIN(offer->bytes, fs_buffer_bytes(&receive->buffer));
    if (fitting) fs_buffer_unpack(&receive->buffer, 0, fitting, data);
    fs_transfer_finish_part(receive);
}

void fs_transfer_receive_message(fs_transfer *receive, fs_message *message) {
    begin(receive);
    deliver(receive, &message->entries[0].key, message->rank, &message->offer, message->data,
            message->mark);
    free(message);
}

void fs_transfer_receive(fs_transfer *receive) {
    const fs_envelope *wanted = fs_transfer_envelope(receive);
    if (FS_UNLIKELY(fs_tsan_is_on)) tell_tsan(wanted, &receive->buffer, true);
    FS_OBSERVE_MESSAGE(receiving, wanted);
    fs_message *message = fs_match_find(wanted);
    if (message) {
        fs_match_take(message);
        fs_transfer_receive_message(receive, message);
        return;
    }
    begin(receive);
    if (FS_LIKELY(wanted->peer != MPI_PROC_NULL))
        fs_match_post(&receive->posting);
    else
        deliver(receive, &(fs_envelope){.tag = MPI_ANY_TAG}, MPI_PROC_NULL, &(fs_offer){0}, NULL,
                0);
}

static void keep(const fs_envelope *from, int rank, const fs_offer *offer, const void *data,
                 uint64_t mark) {
    size_t data_bytes = offer->send ? 0 : offer->bytes;
    fs_message *message = fs_allocate(sizeof *message + data_bytes);
    message->entries[0].key = *from;
    message->rank = rank;
    message->mark = mark;
    message->offer = *offer;
    if (data_bytes) memcpy(message->data, data, data_bytes);
    fs_match_keep(message);
}

static void retract(const fs_envelope *from, const fs_offer *offer) {
    fs_message *message = fs_match_find_offer(from, offer->send);
    if (!message) return; // the rendezvous goes ahead
    fs_match_take(message);
    free(message);
    fs_rendezvous_decline(from->peer, offer);
}

static bool is_envelope(const fs_mtl_message *message) {
    const fs_wire_offer *header = message->header;
    if (message->header_bytes == sizeof(fs_wire_envelope))
        return header->envelope.lead.kind == FS_WIRE_EAGER && message->payload;
    return message->header_bytes == sizeof *header && header->offer.send &&
           (header->envelope.lead.kind == FS_WIRE_OFFER ||
            header->envelope.lead.kind == FS_WIRE_RETRACT);
}

static FS_FLATTEN void handle(const fs_mtl_message *message) {
    if (FS_UNLIKELY(!is_envelope(message))) {
        if (!fs_rendezvous_handle(message))
            fs_lose_peer(message->source, "it sent a malformed message");
        return;
    }
    const fs_wire_envelope *header = message->header;
    fs_wire_kind kind = header->lead.kind;
    fs_envelope from = {header->context, message->source, header->tag};
    fs_offer offer = kind == FS_WIRE_EAGER ? (fs_offer){.bytes = message->payload_bytes}
                                           : ((const fs_wire_offer *)header)->offer;
    if (FS_UNLIKELY(kind == FS_WIRE_RETRACT)) {
        retract(&from, &offer);
        return;
    }
    uint64_t mark = FS_UNLIKELY(fs_message_observer) ? fs_message_observer->arriving(&from) : 0;
    fs_posting *posting = fs_match_claim(&from);
    if (posting)
        deliver(FS_CONTAINER(posting, fs_transfer, posting), &from, header->lead.rank, &offer,
                message->payload, mark);
    else
        keep(&from, header->lead.rank, &offer, message->payload, mark);
}

void fs_transfer_cancel_send(fs_transfer *send) {
    if (send->offer) send_offer(send, FS_WIRE_RETRACT);
}

void fs_transfer_cancel_receive(fs_transfer *receive) {
    if (!receive->posting.order) return;
    fs_match_withdraw(&receive->posting);
    receive->fate = FS_TRANSFER_CANCELLED;
    fs_transfer_finish_part(receive);
}

fs_awaited_kind fs_transfer_awaits(const fs_transfer *transfer) {
    return transfer->posting.order ? FS_AWAIT_MESSAGE
           : transfer->offer       ? FS_AWAIT_MATCH
                                   : FS_AWAIT_DATA;
}

void fs_transfer_list_awaited(void *object, fs_awaited_list *list) {
    fs_transfer *transfer = object;
    if (transfer->parts > 0)
        fs_awaited_add_message(list, fs_transfer_awaits(transfer), fs_transfer_envelope(transfer));
}

// The program may use the buffer after MPI_Request_get_status, and ask again later.
static FS_NOINLINE void tell_observer(fs_transfer *receive) {
    size_t stored = FS_MIN(receive->bytes, fs_buffer_bytes(&receive->buffer));
    fs_message_observer->received(receive->mark, &receive->buffer,
                                  receive->is_reported ? 0 : stored);
    receive->is_reported = true;
}

int fs_transfer_report(fs_transfer *receive, MPI_Status *status) {
    size_t room = fs_buffer_bytes(&receive->buffer);
    fs_tsan_tell(FS_TSAN_ACQUIRE);
    if (FS_UNLIKELY(fs_message_observer)) tell_observer(receive);
    fs_status_set(status, receive->rank, receive->tag, FS_MIN(receive->bytes, room));
    if (FS_UNLIKELY(receive->bytes > room))
        return fs_error(MPI_ERR_TRUNCATE,
                        "the message from rank %d with tag %d has %zu bytes, and the buffer %zu",
                        receive->rank, receive->tag, receive->bytes, room);
    if (FS_UNLIKELY(receive->fate == FS_TRANSFER_FAULTED))
        return fs_error(MPI_ERR_BUFFER,
                        "cannot copy %zu bytes from rank %d: one of the buffers is not all mapped",
                        receive->bytes, receive->rank);
    return MPI_SUCCESS;
}

void fs_transfers_init(void) { fs_mtl_listen(FS_CHANNEL_MESSAGE, handle); }

void fs_transfers_finalize(void) {
    fs_match_finalize();
    fs_rendezvous_finalize();
}

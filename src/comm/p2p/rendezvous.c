// Moves the data of a matched offer: with one copy between contiguous buffers on a node, by the
// receiver's NIC from a contiguous buffer on another, or else as one message.
#include "comm/p2p/wire.h"

#include "boot/boot.h"
#include "core/cma.h"
#include "core/in_flight.h"
#include "core/map.h"
#include "core/node.h"
#include "core/progress.h"

#include <stdlib.h>

enum {
    // Below this, a system call costs more than the second copy that it saves.
    SMALLEST_ATTACH = 8 * 1024,
    // From here on, two cores that copy half each repay the extra message.
    SMALLEST_SHARE = 64 * 1024,
};

// The transfers that await a step from a peer, by cookie. No address is taken from the wire: a
// cookie holds its side and that peer, and serves until its last step.
static fs_map awaiting;

typedef enum { SENDER, RECEIVER } side;

static uint64_t cookie_suffix(side role, int peer) { return (uint64_t)peer << 1 | role; }

enum { SUFFIX_BITS = 25 };

static uint64_t issue_cookie(fs_transfer *transfer, side role, int peer) {
    static uint64_t issued;
    uint64_t cookie = ++issued << SUFFIX_BITS | cookie_suffix(role, peer);
    fs_map_set(&awaiting, cookie, transfer);
    return cookie;
}

static fs_transfer *holder_of(uint64_t cookie, side role, int peer) {
    bool fits = cookie % (1U << SUFFIX_BITS) == cookie_suffix(role, peer);
    return fits ? fs_map_find(&awaiting, cookie) : NULL;
}

void fs_rendezvous_prepare(fs_transfer *send, int peer) {
    const fs_mtl_direct *direct = fs_mtl_direct_to(peer);
    size_t bytes = fs_buffer_bytes(&send->buffer);
    send->offer = issue_cookie(send, SENDER, peer);
    send->key = (fs_mtl_key){0};
    send->exposure = direct && bytes > FS_MTL_INLINE_MAX && fs_buffer_is_contiguous(&send->buffer)
                         ? direct->expose(fs_buffer_start(&send->buffer), bytes, &send->key)
                         : NULL;
}

void fs_rendezvous_finalize(void) { fs_map_clear(&awaiting, NULL); }

static void send_step(int peer, fs_wire_kind kind, fs_wire_step step, const fs_buffer *payload,
                      fs_completion *sent) {
    step.lead = (fs_wire_lead){.kind = kind & 0xff};
    fs_mtl_send(peer, FS_CHANNEL_MESSAGE, &step, sizeof step, payload, sent);
}

static bool can_attach(int index) { return index >= 0 && fs_cma_allowed(index); }

static bool sender_can_help(int index, size_t bytes) {
    return bytes >= SMALLEST_SHARE && !fs_progress_crowded() && fs_node_is_polling(index);
}

static void read_directly(fs_transfer *receive, int source, const fs_offer *offer, size_t bytes) {
    int index = fs_job_node_index_of(source);
    char *start = fs_buffer_start(&receive->buffer);
    fs_wire_step step = {.send = offer->send};
    size_t mine = bytes;
    if (sender_can_help(index, bytes)) {
        mine = fs_align_up(bytes / 2, FS_CACHE_LINE);
        step.receive = issue_cookie(receive, RECEIVER, source);
        step.position = mine;
        step.bytes = bytes - mine;
        step.address = (uintptr_t)(start + mine);
        receive->parts++;
        receive->is_in_flight = true;
        fs_in_flight_add(1);
        send_step(source, FS_WIRE_SHARE, step, NULL, NULL);
    }
    if (fs_cma_copy(index, FS_CMA_READ, start, offer->address, mine) != MPI_SUCCESS)
        receive->fate = FS_TRANSFER_FAULTED;
    send_step(source, FS_WIRE_TAKEN, step, NULL, NULL);
    fs_transfer_finish_part(receive);
}

typedef struct {
    fs_completion landed;
    fs_transfer *receive;
    int source;
    uint64_t send;
} remote_read;

static void finish_remote_read(fs_completion *landed) {
    remote_read *read = FS_CONTAINER(landed, remote_read, landed);
    send_step(read->source, FS_WIRE_TAKEN, (fs_wire_step){.send = read->send}, NULL, NULL);
    fs_transfer_finish_part(read->receive);
    free(read);
}

static void read_remotely(fs_transfer *receive, int source, const fs_offer *offer, size_t bytes) {
    remote_read *read = fs_allocate(sizeof *read);
    *read = (remote_read){{finish_remote_read}, receive, source, offer->send};
    fs_mtl_direct_to(source)->read(source, offer->address, offer->key, &receive->buffer, bytes,
                                   false, &read->landed);
}

void fs_rendezvous_accept(fs_transfer *receive, int source, const fs_offer *offer) {
    size_t bytes = FS_MIN(offer->bytes, fs_buffer_bytes(&receive->buffer));
    fs_wire_step step = {.send = offer->send};
    if (source == fs_job.rank || bytes == 0) {
        const fs_transfer *own = bytes ? holder_of(offer->send, SENDER, source) : NULL;
        if (own)
            fs_buffer_copy(&receive->buffer, &own->buffer, 0,
                           FS_MIN(bytes, fs_buffer_bytes(&own->buffer)));
        send_step(source, FS_WIRE_TAKEN, step, NULL, NULL);
        fs_transfer_finish_part(receive);
    } else if (bytes >= SMALLEST_ATTACH && offer->address &&
               fs_buffer_is_contiguous(&receive->buffer) &&
               can_attach(fs_job_node_index_of(source))) {
        read_directly(receive, source, offer, bytes);
    } else if (offer->key.words[0] && fs_mtl_direct_to(source)) {
        read_remotely(receive, source, offer, bytes);
    } else {
        step.receive = issue_cookie(receive, RECEIVER, source);
        send_step(source, FS_WIRE_PULL, step, NULL, NULL);
    }
}

void fs_rendezvous_decline(int source, const fs_offer *offer) {
    send_step(source, FS_WIRE_RETRACTED, (fs_wire_step){.send = offer->send}, NULL, NULL);
}

// Attaching need not be allowed both ways, so the sender's part may have to go as a message.
static void deliver_share(fs_transfer *send, int peer, const fs_wire_step *step) {
    int index = fs_job_node_index_of(peer);
    char *start = fs_buffer_start(&send->buffer) + step->position;
    if (can_attach(index) &&
        fs_cma_copy(index, FS_CMA_WRITE, start, step->address, step->bytes) == MPI_SUCCESS) {
        send_step(peer, FS_WIRE_WRITTEN, *step, NULL, NULL);
    } else {
        fs_buffer part = fs_buffer_of_bytes(start, step->bytes);
        send->parts++;
        send_step(peer, FS_WIRE_DATA, *step, &part, &send->part);
    }
}

static bool is_share_of(const fs_transfer *send, const fs_wire_step *step) {
    size_t bytes = fs_buffer_bytes(&send->buffer);
    return send->offer && fs_buffer_is_contiguous(&send->buffer) && step->position <= bytes &&
           step->bytes <= bytes - step->position;
}

static bool handle_answer(int peer, const fs_wire_step *step) {
    fs_transfer *send = holder_of(step->send, SENDER, peer);
    if (!send || (step->lead.kind == FS_WIRE_SHARE && !is_share_of(send, step))) return false;
    send->offer = 0;
    if (send->exposure) fs_mtl_direct_to(peer)->withdraw(send->exposure);
    send->exposure = NULL;
    if (step->lead.kind != FS_WIRE_SHARE) fs_map_remove(&awaiting, step->send);
    switch (step->lead.kind) {
    case FS_WIRE_PULL: send_step(peer, FS_WIRE_DATA, *step, &send->buffer, &send->part); break;
    case FS_WIRE_SHARE: deliver_share(send, peer, step); break;
    case FS_WIRE_RETRACTED: send->fate = FS_TRANSFER_CANCELLED; // fall through
    default: fs_transfer_finish_part(send);
    }
    return true;
}

static bool handle_delivery(const fs_mtl_message *message, const fs_wire_step *step) {
    fs_transfer *receive = holder_of(step->receive, RECEIVER, message->source);
    if (!receive || step->position > fs_buffer_bytes(&receive->buffer)) return false;
    fs_map_remove(&awaiting, step->receive);
    fs_in_flight_remove(receive->is_in_flight);
    receive->is_in_flight = false;
    if (step->lead.kind == FS_WIRE_WRITTEN)
        fs_transfer_finish_part(receive);
    else
        fs_mtl_land(message, &receive->buffer, step->position, &receive->part);
    return true;
}

bool fs_rendezvous_handle(const fs_mtl_message *message) {
    const fs_wire_step *step = message->header;
    if (message->header_bytes != sizeof *step) return false;
    switch (step->lead.kind) {
    case FS_WIRE_PULL:
    case FS_WIRE_SHARE:
    case FS_WIRE_TAKEN:
    case FS_WIRE_RETRACTED: return handle_answer(message->source, step);
    case FS_WIRE_DATA:
    case FS_WIRE_WRITTEN: return handle_delivery(message, step);
    default: return false;
    }
}

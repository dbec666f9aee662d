// Moves the data of a matched offer: with one copy between contiguous buffers on a node, else as
// one message that lands in the receiver's buffer.
#include "comm/p2p/wire.h"

#include "boot/boot.h"
#include "core/cma.h"
#include "core/node.h"
#include "core/progress.h"

enum {
    // Below this, a system call costs more than the second copy that it saves.
    SMALLEST_ATTACH = 8 * 1024,
    // From here on, two cores that copy half each repay the extra message.
    SMALLEST_SHARE = 64 * 1024,
};

static void send_step(int peer, fs_wire_kind kind, fs_wire_step step, const fs_buffer *payload,
                      fs_completion *sent) {
    step.lead = (fs_wire_lead){.kind = kind & 0xff};
    fs_mtl_send(peer, FS_CHANNEL_MESSAGE, &step, sizeof step, payload, sent);
}

static bool can_attach(int index) { return index >= 0 && fs_cma_allowed(index); }

static bool sender_can_help(int index, size_t bytes) {
    return bytes >= SMALLEST_SHARE && !fs_progress_crowded() &&
           fs_node_presence(index) == FS_PRESENCE_POLLING;
}

static void read_directly(fs_transfer *receive, int source, const fs_offer *offer, size_t bytes) {
    int index = fs_job_node_index_of(source);
    char *start = fs_buffer_start(&receive->buffer);
    fs_wire_step step = {.send = offer->send, .receive = (uintptr_t)receive};
    size_t mine = bytes;
    if (sender_can_help(index, bytes)) {
        mine = fs_align_up(bytes / 2, FS_CACHE_LINE);
        step.position = mine;
        step.bytes = bytes - mine;
        step.address = (uintptr_t)(start + mine);
        receive->parts++;
        send_step(source, FS_WIRE_SHARE, step, NULL, NULL);
    }
    if (fs_cma_copy(index, FS_CMA_READ, start, offer->address, mine) != MPI_SUCCESS)
        receive->fate = FS_TRANSFER_FAULTED;
    send_step(source, FS_WIRE_TAKEN, step, NULL, NULL);
    fs_transfer_finish_part(receive);
}

void fs_rendezvous_accept(fs_transfer *receive, int source, const fs_offer *offer) {
    size_t bytes = FS_MIN(offer->bytes, fs_buffer_bytes(&receive->buffer));
    fs_wire_step step = {.send = offer->send, .receive = (uintptr_t)receive};
    if (source == fs_job.rank || bytes == 0) {
        if (bytes)
            fs_buffer_copy(&receive->buffer, &((fs_transfer *)offer->send)->buffer, 0, bytes);
        send_step(source, FS_WIRE_TAKEN, step, NULL, NULL);
        fs_transfer_finish_part(receive);
    } else if (bytes >= SMALLEST_ATTACH && offer->address &&
               fs_buffer_is_contiguous(&receive->buffer) &&
               can_attach(fs_job_node_index_of(source))) {
        read_directly(receive, source, offer, bytes);
    } else {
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

static void handle_answer(fs_transfer *send, int peer, const fs_wire_step *step) {
    send->offered = false;
    switch (step->lead.kind) {
    case FS_WIRE_PULL: send_step(peer, FS_WIRE_DATA, *step, &send->buffer, &send->part); break;
    case FS_WIRE_SHARE: deliver_share(send, peer, step); break;
    case FS_WIRE_RETRACTED: send->fate = FS_TRANSFER_CANCELLED; // fall through
    default: fs_transfer_finish_part(send);
    }
}

void fs_rendezvous_handle(const fs_mtl_message *message) {
    const fs_wire_step *step = message->header;
    fs_transfer *receive = (fs_transfer *)step->receive;
    switch (step->lead.kind) {
    case FS_WIRE_DATA:
        fs_mtl_land(message, &receive->buffer, step->position, &receive->part);
        break;
    case FS_WIRE_WRITTEN: fs_transfer_finish_part(receive); break;
    default: handle_answer((fs_transfer *)step->send, message->source, step);
    }
}

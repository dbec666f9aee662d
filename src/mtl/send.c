// The sending side: fills packets, and keeps a backlog of what its component cannot take yet.
#include "mtl/component.h"

#include "boot/boot.h"
#include "core/agent.h"
#include "core/memcheck.h"
#include "core/progress.h"

#include <stdlib.h>
#include <string.h>

// Shorter blocks are quicker to pack than to hand over one by one.
enum { IN_PLACE_BLOCK_BYTES = 1024 };

// A message that waits its turn: bytes that go into one packet, then perhaps a payload of the
// caller's, which is streamed. Once both have gone it may stay on, until they have left.
typedef struct pending_send {
    STAILQ_ENTRY(pending_send) link;
    fs_completion *sent;
    fs_buffer payload; // `type` is NULL if there is none
    size_t streamed;
    bool urgent;
    size_t lead_bytes;
    _Alignas(8) char lead[];
} pending_send;

typedef struct send_queue {
    const fs_mtl_component *component;
    int peer;
    char *packet; // NULL unless one is open
    size_t used, room;
    bool urgent;
    STAILQ_HEAD(, pending_send) backlog;
    bool listed; // in `unfinished`
    LIST_ENTRY(send_queue) link;
} send_queue;

static const fs_mtl_component *within_node, *between_nodes;
static send_queue **send_queues;           // by rank, made on first use
static LIST_HEAD(, send_queue) unfinished; // those with an open packet or a backlog

static send_queue *send_queue_to(int peer) {
    if (FS_LIKELY(send_queues[peer])) return send_queues[peer];
    send_queue *made = send_queues[peer] = FS_NEW(send_queue);
    made->component = fs_job_node_index_of(peer) >= 0 ? within_node : between_nodes;
    made->peer = peer;
    STAILQ_INIT(&made->backlog);
    return made;
}

const fs_mtl_direct *fs_mtl_direct_to(int peer) { return send_queue_to(peer)->component->direct; }

bool fs_mtl_bypasses_kernel(int peer) {
    const fs_mtl_component *component = send_queue_to(peer)->component;
    return component->bypasses_kernel && component->bypasses_kernel();
}

static void list_unfinished(send_queue *out) {
    if (out->listed) return;
    out->listed = true;
    LIST_INSERT_HEAD(&unfinished, out, link);
}

static void end_packet(send_queue *out) {
    if (!out->packet) return;
    fs_memcheck_define(out->packet, out->used);
    out->packet = NULL;
    out->component->end(out->peer, out->used, out->urgent);
}

// Room in the open packet or in a new one, or NULL.
static inline char *claim(send_queue *out, size_t bytes, bool urgent) {
    // Padding after a payload sent in place leaves the packet at an offset that suits no message.
    if (!out->packet || out->room - out->used < bytes || out->used % 8 != 0) {
        end_packet(out);
        out->packet = out->component->begin(out->peer, bytes, &out->room);
        if (!out->packet) return NULL;
        out->used = 0;
        out->urgent = false;
    }
    out->urgent |= urgent;
    out->used += bytes;
    return out->packet + out->used - bytes;
}

static bool is_sending(const send_queue *out) {
    return out->component->is_sending && out->component->is_sending(out->peer);
}

static pending_send *enqueue(send_queue *out, size_t lead_bytes, bool urgent) {
    pending_send *item = fs_allocate(sizeof *item + lead_bytes);
    *item = (pending_send){.urgent = urgent, .lead_bytes = lead_bytes};
    if (STAILQ_EMPTY(&out->backlog)) fs_agent_attend();
    STAILQ_INSERT_TAIL(&out->backlog, item, link);
    list_unfinished(out);
    return item;
}

// Each of these sends some more of a streamed payload, and returns how many bytes of the stream.
static size_t stream_in_place(send_queue *out, const pending_send *item) {
    size_t packet_bytes = out->packet ? out->used : 0;
    out->packet = NULL;
    return out->component->send_in_place(out->peer, packet_bytes, &item->payload, item->streamed);
}

static size_t stream_packed(send_queue *out, const pending_send *item, size_t left,
                            size_t padding) {
    size_t bytes = FS_MIN(left + padding, FS_MTL_INLINE_MAX), data = FS_MIN(bytes, left);
    char *room = claim(out, bytes, item->urgent);
    if (!room) return 0;
    if (data) fs_buffer_pack(&item->payload, item->streamed, data, room);
    memset(room + data, 0, bytes - data);
    return bytes;
}

// Returns whether the whole payload has gone.
static bool stream(send_queue *out, pending_send *item, bool *worked) {
    size_t total = fs_buffer_bytes(&item->payload), padded = fs_align_up(total, 8);
    bool in_place = out->component->send_in_place && !fs_memcheck_is_on &&
                    fs_buffer_block_bytes(&item->payload) >= IN_PLACE_BLOCK_BYTES;
    while (item->streamed < padded) {
        size_t left = total - FS_MIN(total, item->streamed);
        size_t sent = in_place && left ? stream_in_place(out, item)
                                       : stream_packed(out, item, left, padded - total);
        if (sent == 0) return false;
        item->streamed += sent;
        *worked = true;
    }
    return true;
}

// Returns whether the send is done with.
static bool dispatch(send_queue *out, pending_send *item, bool *worked) {
    if (item->lead_bytes) {
        char *room = claim(out, item->lead_bytes, item->urgent);
        if (!room) return false;
        memcpy(room, item->lead, item->lead_bytes);
        item->lead_bytes = 0;
        *worked = true;
    }
    if (item->payload.type && !stream(out, item, worked)) return false;
    if (!item->sent) return true;
    end_packet(out);
    return !is_sending(out);
}

// A completion may send, and so come back here: the backlog is consistent whenever one runs.
static bool drain(send_queue *out) {
    bool worked = false;
    for (pending_send *item;
         (item = STAILQ_FIRST(&out->backlog)) && dispatch(out, item, &worked);) {
        STAILQ_REMOVE_HEAD(&out->backlog, link);
        if (item->payload.type) fs_datatype_release(item->payload.type);
        if (item->sent) item->sent->done(item->sent);
        free(item);
        worked = true;
    }
    end_packet(out);
    return worked;
}

static inline char *write_frame(char *room, fs_channel channel, size_t header_bytes,
                                size_t payload_bytes) {
    assert(header_bytes <= FS_MTL_HEADER_MAX);
    *(fs_mtl_frame *)room = fs_mtl_frame_of(channel, header_bytes, payload_bytes);
    return room + sizeof(fs_mtl_frame);
}

static inline char *reserve(send_queue *out, fs_channel channel, size_t header_bytes,
                            size_t payload_bytes) {
    assert(payload_bytes <= FS_MTL_INLINE_MAX);
    size_t bytes =
        sizeof(fs_mtl_frame) + fs_align_up(header_bytes, 8) + fs_align_up(payload_bytes, 8);
    bool urgent = fs_channel_is_urgent(channel);
    char *room = STAILQ_EMPTY(&out->backlog) ? claim(out, bytes, urgent) : NULL;
    if (FS_UNLIKELY(!room)) room = enqueue(out, bytes, urgent)->lead;
    memset(room + bytes - 8, 0, 8); // padding must not leak what the buffer held before
    return write_frame(room, channel, header_bytes, payload_bytes);
}

void *fs_mtl_reserve(int peer, fs_channel channel, size_t header_bytes, size_t payload_bytes) {
    return reserve(send_queue_to(peer), channel, header_bytes, payload_bytes);
}

void fs_mtl_commit(int peer) {
    send_queue *out = send_queues[peer];
    if (!out->packet || out->used == out->room)
        end_packet(out);
    else
        list_unfinished(out);
}

void fs_mtl_push(int peer) {
    if (send_queues[peer]) drain(send_queues[peer]);
}

bool fs_mtl_is_backed_up(int peer) {
    return send_queues[peer] && !STAILQ_EMPTY(&send_queues[peer]->backlog);
}

static void send_streamed(send_queue *out, fs_channel channel, const void *header,
                          size_t header_bytes, const fs_buffer *payload, fs_completion *sent) {
    size_t lead_bytes = sizeof(fs_mtl_frame) + fs_align_up(header_bytes, 8);
    pending_send *item = enqueue(out, lead_bytes, fs_channel_is_urgent(channel));
    memset(item->lead, 0, lead_bytes);
    memcpy(write_frame(item->lead, channel, header_bytes, fs_buffer_bytes(payload)), header,
           header_bytes);
    item->payload = *payload;
    item->sent = sent;
    fs_datatype_retain(payload->type);
    drain(out);
}

void fs_mtl_send(int peer, fs_channel channel, const void *header, size_t header_bytes,
                 const fs_buffer *payload, fs_completion *sent) {
    send_queue *out = send_queue_to(peer);
    size_t payload_bytes = payload ? fs_buffer_bytes(payload) : 0;
    if (payload_bytes > FS_MTL_INLINE_MAX) {
        send_streamed(out, channel, header, header_bytes, payload, sent);
        return;
    }
    char *room = reserve(out, channel, header_bytes, payload_bytes);
    memcpy(room, header, header_bytes);
    if (payload_bytes)
        fs_buffer_pack(payload, 0, payload_bytes, room + fs_align_up(header_bytes, 8));
    end_packet(out);
    if (!sent) return;
    if (STAILQ_EMPTY(&out->backlog) && !is_sending(out))
        sent->done(sent);
    else
        enqueue(out, 0, false)->sent = sent;
}

bool fs_mtl_try_send(int peer, fs_channel channel, const void *header, size_t header_bytes,
                     const void *payload, size_t payload_bytes) {
    const send_queue *out = send_queues[peer];
    if (!out || out->listed || out->component->is_sending) return false;
    size_t bytes = sizeof(fs_mtl_frame) + header_bytes + fs_align_up(payload_bytes, 8), capacity;
    char *room = out->component->begin(peer, bytes, &capacity);
    if (!room) return false;
    memset(room + bytes - 8, 0, 8);
    room = write_frame(room, channel, header_bytes, payload_bytes);
    memcpy(room, header, header_bytes);
    fs_copy(room + header_bytes, payload, payload_bytes);
    fs_memcheck_define(room + header_bytes, payload_bytes);
    out->component->end(peer, bytes, fs_channel_is_urgent(channel));
    return true;
}

static bool poll_send_queues(void) {
    bool worked = false;
    for (send_queue *out = LIST_FIRST(&unfinished), *next; out; out = next) {
        worked |= drain(out);
        next = LIST_NEXT(out, link);
        if (!STAILQ_EMPTY(&out->backlog)) continue;
        out->listed = false;
        LIST_REMOVE(out, link);
    }
    return worked;
}

static bool is_connecting(const send_queue *out) {
    return out->component->is_connecting && out->component->is_connecting(out->peer);
}

// No component announces that it has room again. But ranks that wait for a connection must sleep:
// when hundreds call one peer, their naps would leave it no time on a core to answer.
static fs_rest arm_send_queues(void) {
    if (poll_send_queues()) return FS_REST_NONE;
    const send_queue *out;
    LIST_FOREACH (out, &unfinished, link)
        if (!is_connecting(out)) return FS_REST_NAP;
    return FS_REST_SLEEP;
}

static fs_source source = {.poll = poll_send_queues, .arm = arm_send_queues};

void fs_mtl_sending_init(void) {
    send_queues = fs_allocate_zeroed((size_t)fs_job.size, sizeof(send_queue *));
    fs_progress_add(&source);
}

void fs_mtl_sending_use(const fs_mtl_component *local, const fs_mtl_component *remote) {
    within_node = local;
    between_nodes = remote;
}

bool fs_mtl_has_sent_all(void) {
    for (int peer = 0; LIST_EMPTY(&unfinished) && peer < fs_job.size; peer++)
        if (send_queues[peer] && is_sending(send_queues[peer])) return false;
    return LIST_EMPTY(&unfinished);
}

void fs_mtl_sending_finalize(void) {
    fs_progress_remove(&source);
    for (int peer = 0; peer < fs_job.size; peer++) free(send_queues[peer]);
    free(send_queues);
    LIST_INIT(&unfinished);
}

// One-sided operations as active messages: the origin's side. The mtl coalesces them, so a lock,
// a burst of puts and the unlock make one packet and one round trip.
//
// A sequence number is the running cost, in bytes, of the link's requests. Any reply confirms all
// requests before it, and what is unconfirmed is bounded, which bounds the queues at both ends.
#include "core/wait.h"
#include "datatype/walk.h"
#include "osc/pt2pt/target.h"
#include "osc/pt2pt/wire.h"

#include <stdlib.h>
#include <string.h>

enum {
    PRIORITY = 20,
    CREDIT_BYTES = 1024 * 1024,
    REQUEST_COST = 64,
    // Up to this size a copy costs less than a packet: fragments share theirs with the flush.
    LARGEST_COPIED = 64 * 1024,
    // And with each other, if there are several puts or blocks, or with the end of their epoch.
    LARGEST_COPIED_OF_SEVERAL = 192 * 1024,
};

typedef struct fs_awaited_reply {
    fs_completion landed;
    fs_origin_half *half;
    uint64_t sequence;
    fs_buffer into; // `type` is NULL if the reply carries nothing
    size_t position;
    const fs_mtl_direct *direct;
    const char *stage; // to give back to that, or NULL
    STAILQ_ENTRY(fs_awaited_reply) link;
} awaited;

static const fs_osc_host *host;

static fs_origin_half *half_of(fs_osc_link *link) { return &fs_pt2pt_channel_of(link)->origin; }

static fs_wire_request request_for(const fs_osc_link *link, fs_wire_kind kind, uint64_t argument) {
    return (fs_wire_request){link->window, link->origin, (uint16_t)kind, .argument = argument};
}

static fs_wire_request carrying(const fs_osc_link *link, fs_wire_kind kind,
                                fs_osc_message message) {
    fs_wire_request request = request_for(link, kind, message.argument);
    request.message_kind = (uint16_t)message.kind;
    return request;
}

// Returns room for the payload; fs_mtl_commit follows.
static char *begin_request(fs_osc_link *link, const fs_wire_request *request,
                           size_t payload_bytes) {
    link->last += REQUEST_COST + payload_bytes + fs_fragment_inbound(&request->fragment);
    char *room = fs_mtl_reserve(link->peer, FS_CHANNEL_OSC_REQUEST, sizeof *request, payload_bytes);
    memcpy(room, request, sizeof *request);
    return room + sizeof *request;
}

static void send_request(fs_osc_link *link, const fs_wire_request *request) {
    begin_request(link, request, 0);
    fs_mtl_commit(link->peer);
}

static void confirm(fs_completion *landed) {
    awaited *reply = FS_CONTAINER(landed, awaited, landed);
    reply->half->confirmed = reply->sequence;
    if (reply->into.type) fs_datatype_release(reply->into.type);
    if (reply->stage) reply->direct->return_stage(reply->stage);
    free(reply);
}

// For the request just sent. `into` may be NULL.
static awaited *await_reply(fs_osc_link *link, const fs_buffer *into, size_t position) {
    fs_origin_half *half = half_of(link);
    awaited *reply = fs_allocate(sizeof *reply);
    *reply = (awaited){{confirm}, half, link->last, .position = position};
    if (into) {
        reply->into = *into;
        fs_datatype_retain(into->type);
        link->last_local = link->last;
    }
    STAILQ_INSERT_TAIL(&half->replies, reply, link);
    half->asked = link->last;
    return reply;
}

static void take_reply(const fs_mtl_message *message) {
    const fs_wire_reply *header = message->header;
    if (message->header_bytes != sizeof *header) return;
    fs_osc_link *link = host->find_link(header->window, header->sender, message->source);
    awaited *reply = link ? STAILQ_FIRST(&half_of(link)->replies) : NULL;
    if (!reply) return;
    STAILQ_REMOVE_HEAD(&half_of(link)->replies, link);
    if (header->status != MPI_SUCCESS) {
        link->failure = MPI_ERR_RMA_RANGE;
        link->failure_cause = "refused an operation outside its window";
    }
    if (reply->into.type)
        fs_mtl_land(message, &reply->into, reply->position, &reply->landed);
    else
        confirm(&reply->landed);
}

// `into` may be NULL.
static void send_for_reply(fs_osc_link *link, fs_wire_request request, const fs_buffer *into) {
    send_request(link, &request);
    await_reply(link, into, 0);
    fs_mtl_push(link->peer);
}

// While a reply is on its way, further requests gather. They leave at the next poll, and that
// reply causes one. So a row of MPI_Rget makes two packets, and not one for each.
static void flush(fs_osc_link *link, uint64_t sequence) {
    fs_origin_half *half = half_of(link);
    if (half->asked < sequence) {
        send_for_reply(link, request_for(link, FS_WIRE_FLUSH, 0), NULL);
    } else if (half->confirmed >= half->pushed) {
        half->pushed = half->asked;
        fs_mtl_push(link->peer);
    }
}

static bool is_complete(fs_osc_link *link, uint64_t sequence) {
    return half_of(link)->confirmed >= sequence;
}

// The target may still be reading its window for a large get that it has served.
static bool keeps_order(fs_osc_link *link, FS_UNUSED bool before_message) {
    return is_complete(link, half_of(link)->large_get);
}

// An accumulate, or a request that says so, can be held up at the target, and a large get is read
// late. A large put needs a reply in any case, to free its buffer.
static bool is_served_on_arrival(fs_osc_link *link) {
    const fs_origin_half *half = half_of(link);
    return is_complete(link, FS_MAX(FS_MAX(half->holdable, half->atomic), half->large_get)) &&
           link->last_local <= half->asked;
}

static void waive_reply(fs_osc_link *link) {
    fs_origin_half *half = half_of(link);
    if (is_complete(link, half->asked)) half->asked = half->confirmed = link->last;
}

// Asks for credit back while half is still left, so that a stream of requests never stalls.
static void await_credit(fs_osc_link *link) {
    const fs_origin_half *half = half_of(link);
    if (link->last - half->asked > CREDIT_BYTES / 2) flush(link, link->last);
    FS_WAIT_UNTIL(link->last - half->confirmed <= CREDIT_BYTES);
}

static void issue_request(fs_osc_link *link, fs_osc_message message, unsigned flags) {
    fs_wire_request wrapped = carrying(link, FS_WIRE_REQUEST, message);
    await_credit(link);
    send_request(link, &wrapped);
    if (flags & FS_OSC_MAY_BE_HELD) half_of(link)->holdable = link->last;
    if (flags & FS_OSC_AT_ONCE) fs_mtl_push(link->peer);
}

static void ask(fs_osc_link *link, fs_osc_message message, void *answer, size_t answer_bytes) {
    fs_buffer into = fs_buffer_of_bytes(answer, answer_bytes);
    send_for_reply(link, carrying(link, FS_WIRE_QUESTION, message), &into);
}

static void send_signal(const fs_osc_link *link, fs_osc_message message) {
    fs_wire_request wrapped = carrying(link, FS_WIRE_SIGNAL, message);
    fs_mtl_send(link->peer, FS_CHANNEL_OSC_REQUEST, &wrapped, sizeof wrapped, NULL, NULL);
}

static void send_list_once(fs_osc_link *link, const fs_block_list *list) {
    fs_list_cache *sent = &half_of(link)->lists;
    if (fs_list_cache_find(sent, list->id)) return;
    size_t bytes = fs_encoded_list_bytes(list->count, list->length);
    fs_list_cache_add(sent, link->ranks, list->id, bytes, NULL);
    fs_wire_request request = request_for(link, FS_WIRE_LIST, 0);
    fs_encode_list(list, (fs_encoded_list *)begin_request(link, &request, bytes));
    fs_mtl_commit(link->peer);
}

static inline void end_fragment(fs_osc_link *link, const fs_fragment *fragment,
                                const fs_buffer *result, size_t position) {
    fs_mtl_commit(link->peer);
    if (fs_osc_verb_is_atomic(fragment->verb)) half_of(link)->atomic = link->last;
    if (fs_osc_fetches(fragment->verb)) await_reply(link, result, position);
}

static size_t issue_fragment(fs_osc_link *link, const fs_osc_operation *operation,
                             size_t position) {
    fs_stretch blocks;
    fs_wire_request request = request_for(link, FS_WIRE_FRAGMENT, 0);
    request.fragment = fs_fragment_cut(operation, position, FS_WIRE_FRAGMENT_BYTES,
                                       fs_stretch_slice_evenly, &blocks);
    size_t layout_bytes = request.fragment.layout_bytes,
           outbound = fs_fragment_outbound(&request.fragment);
    if (layout_bytes && blocks.layout.list.offsets) send_list_once(link, &blocks.layout.list);
    char *payload = begin_request(link, &request, layout_bytes + outbound);
    if (layout_bytes) fs_encode_layout(&blocks, (fs_encoded_layout *)payload);
    fs_buffer_pack(&operation->origin, position, outbound, payload + layout_bytes);
    end_fragment(link, &request.fragment, &operation->result, position);
    return request.fragment.bytes;
}

// The target's NIC fetches one stage while its CPU adds up the last. A stage is not tied up behind
// a lock, and is worth its extra round trip only in place of several packets. Returns how many
// bytes this has issued, which may be none.
static size_t try_staging(fs_osc_link *link, const fs_osc_operation *operation, size_t position) {
    if (operation->verb != FS_OSC_ACCUMULATE ||
        operation->bytes - position <= FS_MTL_STAGE_BYTES / 2 ||
        !fs_buffer_is_contiguous(&operation->target) || !is_complete(link, half_of(link)->holdable))
        return 0;
    const fs_mtl_direct *direct = fs_mtl_direct_to(link->peer);
    fs_mtl_key key;
    char *stage = direct ? direct->take_stage(&key) : NULL;
    if (!stage) return 0;
    fs_wire_request request = request_for(link, FS_WIRE_STAGED, (uintptr_t)stage);
    request.fragment = fs_fragment_cut(operation, position, FS_MTL_STAGE_BYTES, NULL, NULL);
    fs_buffer_pack(&operation->origin, position, request.fragment.bytes, stage);
    link->last += request.fragment.bytes;
    memcpy(begin_request(link, &request, sizeof key), &key, sizeof key);
    end_fragment(link, &request.fragment, NULL, 0);
    awaited *reply = await_reply(link, NULL, 0);
    reply->direct = direct;
    reply->stage = stage;
    fs_mtl_push(link->peer);
    return request.fragment.bytes;
}

// A large transfer is one message, streamed between the user's buffer and the window.
static fs_wire_request large_request(fs_osc_link *link, fs_wire_kind kind,
                                     const fs_osc_operation *operation) {
    fs_wire_request request = request_for(link, kind, operation->bytes);
    request.fragment.address = (uintptr_t)fs_buffer_start(&operation->target);
    return request;
}

static void issue_large_get(fs_osc_link *link, const fs_osc_operation *operation) {
    send_for_reply(link, large_request(link, FS_WIRE_LARGE_GET, operation), &operation->result);
    half_of(link)->large_get = link->last;
}

// One that follows no other asks for its reply itself. A flush behind it would often come just as
// the target has begun a long send of its own.
static void issue_large_put(fs_osc_link *link, const fs_osc_operation *operation) {
    // The target could not hold this much back until it grants the lock.
    uint64_t lock = half_of(link)->holdable;
    if (!is_complete(link, lock)) flush(link, lock);
    FS_WAIT_UNTIL(is_complete(link, lock));
    bool is_alone = is_complete(link, link->last);
    fs_wire_request request =
        large_request(link, is_alone ? FS_WIRE_FLUSHED_PUT : FS_WIRE_LARGE_PUT, operation);
    link->last_local = link->last += REQUEST_COST;
    if (is_alone) await_reply(link, NULL, 0);
    fs_mtl_send(link->peer, FS_CHANNEL_OSC_REQUEST, &request, sizeof request, &operation->origin,
                NULL);
}

// A streamed put lands at once, ahead of requests that are held up, and a streamed get reads the
// window late, behind those that follow it. Fragments keep their order.
static bool may_stream(fs_osc_link *link, const fs_osc_operation *operation) {
    if (operation->verb == FS_OSC_GET) return !operation->notifies;
    return operation->verb == FS_OSC_PUT && is_complete(link, link->barrier);
}

static void issue_large(fs_osc_link *link, const fs_osc_operation *operation) {
    await_credit(link);
    (operation->verb == FS_OSC_PUT ? issue_large_put : issue_large_get)(link, operation);
}

static void issue_fragments(fs_osc_link *link, const fs_osc_operation *operation) {
    for (size_t position = 0; position < operation->bytes;) {
        await_credit(link);
        size_t staged = try_staging(link, operation, position);
        position += staged ? staged : issue_fragment(link, operation, position);
    }
}

// Each of the target's blocks is a transfer of its own. The origin's buffer is contiguous.
static void issue_by_blocks(fs_osc_link *link, const fs_osc_operation *whole) {
    char *local = fs_buffer_start(fs_osc_local_side(whole));
    for (fs_block_walk walk = {&whole->target, whole->bytes}; fs_block_walk_next(&walk);) {
        fs_osc_operation block = *whole;
        block.bytes = walk.length;
        block.origin = block.result = fs_buffer_of_bytes(local + walk.position, walk.length);
        block.target = fs_buffer_of_bytes((void *)walk.address, walk.length);
        (block.bytes > LARGEST_COPIED_OF_SEVERAL ? issue_large : issue_fragments)(link, &block);
    }
}

// On RDMA a packet costs no system call. So there, an operation that follows no other leaves at
// once, and asks for the reply that its flush will want.
static bool leaves_alone(fs_osc_link *link, const fs_osc_operation *operation) {
    return is_complete(link, link->last) && !operation->notifies &&
           fs_mtl_bypasses_kernel(link->peer);
}

static int issue(fs_osc_link *link, FS_UNUSED uintptr_t key, const fs_osc_operation *operation) {
    bool shares_packet =
        operation->verb != FS_OSC_GET && (link->follows_others || link->ends_with_message);
    bool is_one = fs_buffer_is_contiguous(&operation->target) && !shares_packet;
    bool streams =
        operation->bytes > LARGEST_COPIED && may_stream(link, operation) &&
        (is_one || fs_buffer_block_bytes(&operation->target) > LARGEST_COPIED_OF_SEVERAL);
    if (streams && fs_buffer_is_contiguous(&operation->target)) {
        issue_large(link, operation);
    } else if (streams && fs_buffer_is_contiguous(fs_osc_local_side(operation))) {
        issue_by_blocks(link, operation);
    } else {
        bool is_alone = leaves_alone(link, operation);
        issue_fragments(link, operation);
        if (is_alone) flush(link, link->last);
    }
    return MPI_SUCCESS;
}

static inline void issue_small(fs_osc_link *link, fs_fragment fragment, const void *outbound,
                               void *inbound) {
    await_credit(link);
    fs_wire_request request = request_for(link, FS_WIRE_FRAGMENT, 0);
    request.fragment = fragment;
    size_t bytes = fs_fragment_outbound(&fragment);
    char *payload = begin_request(link, &request, bytes);
    if (bytes) fs_copy(payload, outbound, bytes);
    fs_buffer result = fs_buffer_of_bytes(inbound, fragment.bytes);
    end_fragment(link, &fragment, &result, 0);
}

static void issue_small_put(const void *data, size_t bytes, uintptr_t address, fs_osc_link *link,
                            FS_UNUSED uintptr_t key) {
    issue_small(
        link,
        (fs_fragment){FS_OSC_PUT, FS_OP_REPLACE, .bytes = (uint32_t)bytes, .address = address},
        data, NULL);
}

static void close_link(fs_osc_link *link) {
    fs_pt2pt_channel *channel = link->state;
    fs_list_cache_clear(&channel->origin.lists);
    fs_pt2pt_close_target(&channel->target);
    free(channel);
}

static void listen_as(const fs_osc_host *engine) {
    host = engine;
    fs_mtl_listen(FS_CHANNEL_OSC_REPLY, take_reply);
    fs_pt2pt_serve_requests(engine);
}

static int query(const void *subject) {
    return fs_osc_needs_network(subject, "pt2pt") ? PRIORITY : FS_CANNOT_RUN;
}

const fs_osc_message_component fs_osc_pt2pt = {
    .component =
        {
            .base = {"pt2pt", "active messages over the mtl", query},
            .capabilities = {.crosses_nodes = true},
            .issue = issue,
            .issue_small_put = issue_small_put,
            .issue_small = issue_small,
            .flush = flush,
            .is_complete = is_complete,
            .keeps_order = keeps_order,
            .close_link = close_link,
        },
    .listen = listen_as,
    .request = issue_request,
    .ask = ask,
    .signal = send_signal,
    .is_served_on_arrival = is_served_on_arrival,
    .waive_reply = waive_reply,
};

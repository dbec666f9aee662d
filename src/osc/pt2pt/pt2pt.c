// One-sided operations as active messages: the origin's side. The mtl coalesces them, so a lock,
// a burst of puts and the unlock make one packet and one round trip.
//
// A ticket is the running cost, in bytes, of the link's requests. Any reply confirms all requests
// before it, and what is unconfirmed is bounded, which bounds the queues at both ends.
#include "osc/pt2pt/pt2pt.h"

#include "core/wait.h"
#include "osc/pt2pt/list_cache.h"

#include <stdlib.h>
#include <string.h>

enum {
    PRIORITY = 20,
    CREDIT_BYTES = 1024 * 1024,
    REQUEST_COST = 64,
    // Up to this size a copy costs less than a packet: steps share theirs with the flush.
    LARGEST_COPIED = 64 * 1024,
};

typedef struct awaited {
    fs_completion landed;
    struct channel *channel;
    uint64_t ticket;
    fs_buffer into; // `type` is NULL if the reply carries nothing
    size_t position;
    STAILQ_ENTRY(awaited) link;
} awaited;

typedef struct channel {
    uint64_t asked, confirmed; // the tickets of the last request with a reply, and the last reply
    uint64_t pushed;           // what `asked` was at the last flush that sent a packet
    uint64_t lock, large_get, atomic; // the tickets of the last of each
    STAILQ_HEAD(, awaited) replies;
    fs_list_cache lists; // that the target has
} channel;

static channel *channel_of(fs_osc_link *link) {
    if (FS_UNLIKELY(!link->state)) {
        channel *made = link->state = FS_NEW(channel);
        STAILQ_INIT(&made->replies);
    }
    return link->state;
}

static fs_wire_request request_for(const fs_osc_link *link, fs_wire_kind kind, uint64_t argument) {
    return (fs_wire_request){link->window, link->origin, kind, argument};
}

// Returns room for the payload; fs_mtl_commit follows.
static char *begin_request(fs_osc_link *link, const fs_wire_request *request,
                           size_t payload_bytes) {
    link->last += REQUEST_COST + payload_bytes + fs_osc_step_inbound(&request->step);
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
    reply->channel->confirmed = reply->ticket;
    if (reply->into.type) fs_datatype_release(reply->into.type);
    free(reply);
}

// For the request just sent. `into` may be NULL.
static void await_reply(fs_osc_link *link, const fs_buffer *into, size_t position) {
    channel *state = channel_of(link);
    awaited *reply = fs_allocate(sizeof *reply);
    *reply = (awaited){{confirm}, state, link->last, .position = position};
    if (into) {
        reply->into = *into;
        fs_datatype_retain(into->type);
        link->last_local = link->last;
    }
    STAILQ_INSERT_TAIL(&state->replies, reply, link);
    state->asked = link->last;
}

void fs_osc_pt2pt_take_reply(fs_osc_link *link, const fs_mtl_message *message) {
    channel *state = channel_of(link);
    awaited *reply = STAILQ_FIRST(&state->replies);
    if (!reply) return;
    STAILQ_REMOVE_HEAD(&state->replies, link);
    if (((const fs_wire_reply *)message->header)->status != MPI_SUCCESS)
        link->failure = MPI_ERR_RMA_RANGE;
    if (reply->into.type)
        fs_mtl_land(message, &reply->into, reply->position, &reply->landed);
    else
        confirm(&reply->landed);
}

uint64_t fs_osc_pt2pt_ask(fs_osc_link *link, fs_wire_kind kind, uint64_t argument, void *answer,
                          size_t answer_bytes) {
    fs_wire_request request = request_for(link, kind, argument);
    fs_buffer into = fs_buffer_of_bytes(answer, answer_bytes);
    send_request(link, &request);
    await_reply(link, answer ? &into : NULL, 0);
    fs_mtl_push(link->peer);
    return link->last;
}

void fs_osc_pt2pt_lock(fs_osc_link *link, bool exclusive) {
    fs_wire_request request = request_for(link, FS_WIRE_LOCK, exclusive);
    send_request(link, &request);
    channel_of(link)->lock = link->last;
}

void fs_osc_pt2pt_unlock(fs_osc_link *link, bool exclusive) {
    fs_wire_request request = request_for(link, FS_WIRE_UNLOCK, exclusive);
    send_request(link, &request);
}

void fs_osc_pt2pt_tell(const fs_osc_link *link, fs_wire_kind kind, uint64_t argument) {
    fs_wire_request request = request_for(link, kind, argument);
    fs_channel lane = kind == FS_WIRE_REVOKE ? FS_CHANNEL_OSC_REQUEST : FS_CHANNEL_OSC_NOTICE;
    fs_mtl_send(link->peer, lane, &request, sizeof request, NULL, NULL);
}

// While a reply is on its way, further requests gather. They leave at the next poll, and that
// reply causes one. So a row of MPI_Rget makes two packets, and not one for each.
static void flush(fs_osc_link *link, uint64_t ticket) {
    channel *state = channel_of(link);
    if (state->asked < ticket) {
        fs_osc_pt2pt_ask(link, FS_WIRE_FLUSH, 0, NULL, 0);
    } else if (state->confirmed >= state->pushed) {
        state->pushed = state->asked;
        fs_mtl_push(link->peer);
    }
}

static bool is_complete(fs_osc_link *link, uint64_t ticket) {
    return channel_of(link)->confirmed >= ticket;
}

bool fs_osc_pt2pt_is_streaming(fs_osc_link *link) {
    return !is_complete(link, channel_of(link)->large_get);
}

// Only a lock or an accumulate can be held up at the target.
void fs_osc_pt2pt_waive_reply(fs_osc_link *link) {
    channel *state = channel_of(link);
    uint64_t awaited_ticket = FS_MAX(state->asked, link->last_local);
    uint64_t may_be_held = FS_MAX(state->lock, state->atomic);
    if (is_complete(link, awaited_ticket) && is_complete(link, may_be_held))
        state->asked = state->confirmed = link->last;
}

// Asks for credit back while half is still left, so that a stream of requests never stalls.
static void await_credit(fs_osc_link *link) {
    const channel *state = channel_of(link);
    if (link->last - state->asked > CREDIT_BYTES / 2) flush(link, link->last);
    FS_WAIT_UNTIL(link->last - state->confirmed <= CREDIT_BYTES);
}

void fs_osc_pt2pt_notify(fs_osc_link *link, unsigned counter) {
    fs_wire_request request = request_for(link, FS_WIRE_NOTIFY, counter);
    await_credit(link);
    send_request(link, &request);
    fs_mtl_push(link->peer);
}

static void send_list_once(fs_osc_link *link, const fs_block_list *list) {
    fs_list_cache *sent = &channel_of(link)->lists;
    if (fs_list_cache_find(sent, list->id)) return;
    size_t bytes = fs_encoded_list_bytes(list->count, list->length);
    fs_list_cache_add(sent, link->ranks, list->id, bytes, NULL);
    fs_wire_request request = request_for(link, FS_WIRE_LIST, 0);
    fs_encode_list(list, (fs_encoded_list *)begin_request(link, &request, bytes));
    fs_mtl_commit(link->peer);
}

static inline void end_step(fs_osc_link *link, const fs_osc_step *step, const fs_buffer *result,
                            size_t position) {
    fs_mtl_commit(link->peer);
    if (fs_osc_verb_is_atomic(step->verb)) channel_of(link)->atomic = link->last;
    if (fs_osc_fetches(step->verb)) await_reply(link, result, position);
}

static size_t issue_step(fs_osc_link *link, const fs_osc_operation *operation, size_t position) {
    fs_stretch blocks;
    fs_wire_request request = request_for(link, FS_WIRE_STEP, 0);
    request.step =
        fs_osc_step_cut(operation, position, FS_WIRE_STEP_BYTES, fs_stretch_slice_evenly, &blocks);
    size_t layout_bytes = request.step.layout_bytes, outbound = fs_osc_step_outbound(&request.step);
    if (layout_bytes && blocks.layout.list.offsets) send_list_once(link, &blocks.layout.list);
    char *payload = begin_request(link, &request, layout_bytes + outbound);
    if (layout_bytes) fs_encode_layout(&blocks, (fs_encoded_layout *)payload);
    fs_buffer_pack(&operation->origin, position, outbound, payload + layout_bytes);
    end_step(link, &request.step, &operation->result, position);
    return request.step.bytes;
}

// A large transfer is one message, streamed between the user's buffer and the window.
static void issue_large(fs_osc_link *link, const fs_osc_operation *operation) {
    bool is_put = operation->verb == FS_OSC_PUT;
    fs_wire_request request =
        request_for(link, is_put ? FS_WIRE_LARGE_PUT : FS_WIRE_LARGE_GET, operation->bytes);
    request.step.address = (uintptr_t)fs_buffer_start(&operation->target);
    if (!is_put) {
        send_request(link, &request);
        await_reply(link, &operation->result, 0);
        channel_of(link)->large_get = link->last;
        fs_mtl_push(link->peer);
        return;
    }
    // The target could not hold this much back until it grants the lock.
    uint64_t lock = channel_of(link)->lock;
    if (!is_complete(link, lock)) flush(link, lock);
    FS_WAIT_UNTIL(is_complete(link, lock));
    link->last_local = link->last += REQUEST_COST;
    fs_mtl_send(link->peer, FS_CHANNEL_OSC_REQUEST, &request, sizeof request, &operation->origin,
                NULL);
}

// A streamed put lands at once, ahead of requests that are held up, and a streamed get reads the
// window late, behind those that follow it. Steps keep their order.
static bool may_stream(fs_osc_link *link, const fs_osc_operation *operation) {
    if (operation->verb == FS_OSC_GET) return !operation->notifies;
    return operation->verb == FS_OSC_PUT && is_complete(link, link->barrier);
}

static int issue(fs_osc_link *link, FS_UNUSED uintptr_t key, const fs_osc_operation *operation) {
    if (operation->bytes > LARGEST_COPIED && may_stream(link, operation) &&
        fs_buffer_is_contiguous(&operation->target)) {
        await_credit(link);
        issue_large(link, operation);
        return MPI_SUCCESS;
    }
    for (size_t position = 0; position < operation->bytes;) {
        await_credit(link);
        position += issue_step(link, operation, position);
    }
    return MPI_SUCCESS;
}

static inline void small_step(fs_osc_link *link, fs_osc_step step, const void *outbound,
                              void *inbound) {
    await_credit(link);
    fs_wire_request request = request_for(link, FS_WIRE_STEP, 0);
    request.step = step;
    size_t bytes = fs_osc_step_outbound(&step);
    char *payload = begin_request(link, &request, bytes);
    if (bytes) fs_copy(payload, outbound, bytes);
    fs_buffer result = fs_buffer_of_bytes(inbound, step.bytes);
    end_step(link, &step, &result, 0);
}

static void put(const void *data, size_t bytes, uintptr_t address, fs_osc_link *link,
                FS_UNUSED uintptr_t key) {
    small_step(
        link,
        (fs_osc_step){FS_OSC_PUT, FS_OP_REPLACE, .bytes = (uint32_t)bytes, .address = address},
        data, NULL);
}

static void unlink_channel(fs_osc_link *link) {
    fs_list_cache_clear(&channel_of(link)->lists);
    free(link->state);
}

static int query(const void *subject) {
    return fs_osc_needs_network(subject, "pt2pt") ? PRIORITY : FS_CANNOT_RUN;
}

const fs_osc_component fs_osc_pt2pt = {
    .base = {"pt2pt", "active messages over the mtl", query},
    .issue = issue,
    .put = put,
    .step = small_step,
    .flush = flush,
    .is_complete = is_complete,
    .unlink = unlink_channel,
};

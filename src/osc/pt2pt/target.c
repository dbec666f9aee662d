// Handlers never wait. A request that finds a lock taken, or whose operands are still being read,
// is held up with all that follow it from the same origin, and is tried again at each poll.
#include "osc/pt2pt/target.h"

#include "core/agent.h"
#include "core/fence.h"
#include "core/progress.h"
#include "osc/pt2pt/validate.h"
#include "osc/pt2pt/wire.h"

#include <stdlib.h>

typedef struct fs_held_request {
    STAILQ_ENTRY(fs_held_request) link;
    fs_wire_request request;
    enum { IS_HERE, IS_BEING_READ, IS_ABANDONED } state; // of its payload
    fs_completion landed;
    size_t payload_bytes;
    _Alignas(8) char payload[];
} held_request;

static const fs_osc_host *host;
static LIST_HEAD(, fs_target_half) held_up_origins;

static fs_wire_reply reply_to(fs_target_half *half) {
    fs_wire_reply reply = {half->link->window, half->link->origin, half->fault};
    half->fault = MPI_SUCCESS;
    return reply;
}

// Returns room for the data; fs_mtl_commit follows.
static char *begin_answer(fs_target_half *half, size_t bytes) {
    fs_wire_reply reply = reply_to(half);
    char *room = fs_mtl_reserve(half->link->peer, FS_CHANNEL_OSC_REPLY, sizeof reply, bytes);
    memcpy(room, &reply, sizeof reply);
    return room + sizeof reply;
}

static void answer(fs_target_half *half, const void *data, size_t bytes) {
    if (bytes > FS_MTL_INLINE_MAX) {
        fs_wire_reply reply = reply_to(half);
        fs_buffer streamed = fs_buffer_of_bytes(data, bytes);
        fs_mtl_send(half->link->peer, FS_CHANNEL_OSC_REPLY, &reply, sizeof reply, &streamed, NULL);
        return;
    }
    char *room = begin_answer(half, bytes);
    if (bytes) fs_copy(room, data, bytes);
    fs_mtl_commit(half->link->peer);
}

static bool admit(fs_target_half *half, bool is_valid) {
    if (!is_valid) half->fault = MPI_ERR_RMA_RANGE;
    return is_valid;
}

static bool serve_fragment(fs_target_half *half, const fs_fragment *fragment, const char *payload,
                           size_t payload_bytes) {
    _Alignas(FS_CACHE_LINE) char inbound[FS_WIRE_FRAGMENT_BYTES];
    fs_stretch blocks;
    bool admitted = admit(
        half, fs_pt2pt_admits_fragment(host, half, fragment, payload, payload_bytes, &blocks));
    const fs_reach here = {.owner = fs_node.index};
    if (admitted &&
        fragment->verb == FS_OSC_GET) { // it cannot be held up, so it reads into its reply
        fs_fragment_apply(fragment, &blocks, NULL, begin_answer(half, fragment->bytes), &here);
        fs_mtl_commit(half->link->peer);
        return true;
    }
    if (admitted &&
        !fs_fragment_apply(fragment, &blocks, payload + fragment->layout_bytes, inbound, &here))
        return false;
    if (fs_fragment_inbound(fragment)) answer(half, inbound, admitted ? fragment->bytes : 0);
    return true;
}

// The reply frees the origin's stage, and promises that our stores are visible.
static bool serve_staged(fs_target_half *half, const fs_fragment *fragment, const void *operands,
                         size_t bytes) {
    if (admit(half, bytes == fragment->bytes && fs_pt2pt_admits_staged(host, half, fragment)) &&
        !fs_fragment_apply(fragment, NULL, operands, NULL, &(fs_reach){.owner = fs_node.index}))
        return false;
    fs_fence();
    answer(half, NULL, 0);
    return true;
}

static void serve_large_get(fs_target_half *half, uintptr_t address, size_t bytes) {
    bool admitted = admit(half, host->covers(half->link, address, bytes));
    answer(half, (const void *)address, admitted ? bytes : 0);
}

static bool pass_to_engine(fs_target_half *half, const fs_wire_request *request) {
    fs_osc_answer given;
    given.bytes = 0;
    if (!host->serve(half->link, (fs_osc_message){request->message_kind, request->argument},
                     &given))
        return false;
    if (request->kind == FS_WIRE_QUESTION) answer(half, given.data, given.bytes);
    return true;
}

// Returns false if the request has to wait.
static bool serve(fs_target_half *half, const fs_wire_request *request, const void *payload,
                  size_t payload_bytes) {
    switch (request->kind) {
    case FS_WIRE_FRAGMENT: return serve_fragment(half, &request->fragment, payload, payload_bytes);
    case FS_WIRE_STAGED: return serve_staged(half, &request->fragment, payload, payload_bytes);
    case FS_WIRE_LIST: admit(half, fs_pt2pt_admit_list(half, payload, payload_bytes)); break;
    case FS_WIRE_LARGE_GET:
        serve_large_get(half, request->fragment.address, request->argument);
        break;
    case FS_WIRE_FLUSH:
        fs_fence(); // the reply promises that our stores are visible
        answer(half, NULL, 0);
        break;
    case FS_WIRE_REQUEST:
    case FS_WIRE_QUESTION: return pass_to_engine(half, request);
    default: break;
    }
    return true;
}

static bool retry(void);

// Whoever frees a lock or a stripe tells nobody.
static fs_rest arm(void) { return retry() ? FS_REST_NONE : FS_REST_NAP; }

static fs_source source = {.poll = retry, .arm = arm};

// The caller fills in its payload.
static held_request *hold_up(fs_target_half *half, const fs_wire_request *request,
                             size_t payload_bytes) {
    held_request *held = fs_allocate(sizeof *held + payload_bytes);
    *held = (held_request){.request = *request, .payload_bytes = payload_bytes};
    if (LIST_EMPTY(&held_up_origins)) {
        fs_progress_add(&source);
        fs_agent_attend();
    }
    if (STAILQ_EMPTY(&half->held_up)) LIST_INSERT_HEAD(&held_up_origins, half, in_held_up);
    STAILQ_INSERT_TAIL(&half->held_up, held, link);
    return held;
}

static void take_operands(fs_completion *landed) {
    held_request *held = FS_CONTAINER(landed, held_request, landed);
    if (held->state == IS_ABANDONED)
        free(held);
    else
        held->state = IS_HERE;
}

// Without its operands, the request is refused when its turn comes.
static void read_staged(fs_target_half *half, const fs_mtl_message *message) {
    const fs_wire_request *request = message->header;
    const fs_mtl_direct *direct = fs_mtl_direct_to(message->source);
    bool is_valid = direct && message->payload_bytes == sizeof(fs_mtl_key) &&
                    fs_pt2pt_admits_staged(host, half, &request->fragment);
    held_request *held = hold_up(half, request, is_valid ? request->fragment.bytes : 0);
    if (!is_valid) return;
    fs_buffer into = fs_buffer_of_bytes(held->payload, held->payload_bytes);
    held->state = IS_BEING_READ;
    held->landed.done = take_operands;
    direct->read(message->source, request->argument, *(const fs_mtl_key *)message->payload, &into,
                 held->payload_bytes, true, &held->landed);
}

static void drop_first(fs_target_half *half) {
    held_request *held = STAILQ_FIRST(&half->held_up);
    STAILQ_REMOVE_HEAD(&half->held_up, link);
    if (held->state == IS_BEING_READ)
        held->state = IS_ABANDONED;
    else
        free(held);
    if (!STAILQ_EMPTY(&half->held_up)) return;
    LIST_REMOVE(half, in_held_up);
    if (LIST_EMPTY(&held_up_origins)) fs_progress_remove(&source);
}

void fs_pt2pt_close_target(fs_target_half *half) {
    while (!STAILQ_EMPTY(&half->held_up)) drop_first(half);
    fs_list_cache_clear(&half->lists);
}

static bool retry(void) {
    bool worked = false;
    for (fs_target_half *half = LIST_FIRST(&held_up_origins), *next; half; half = next) {
        next = LIST_NEXT(half, in_held_up);
        for (const held_request *held;
             (held = STAILQ_FIRST(&half->held_up)) && held->state == IS_HERE &&
             serve(half, &held->request, held->payload, held->payload_bytes);) {
            drop_first(half);
            worked = true;
        }
        fs_mtl_push(half->link->peer);
    }
    return worked;
}

// The reply leaves at once, ahead of whatever this rank sends next.
static void flush_landed_put(fs_completion *landed) {
    take_operands(landed);
    retry();
}

// Its lock was granted before it was sent, and puts are in no order with what is held up.
static void land_large_put(fs_target_half *half, const fs_mtl_message *message) {
    const fs_wire_request *request = message->header;
    uintptr_t address = request->fragment.address;
    bool admitted = admit(half, host->covers(half->link, address, message->payload_bytes));
    fs_buffer into = fs_buffer_of_bytes((void *)address, admitted ? message->payload_bytes : 0);
    fs_completion *landed = NULL;
    if (request->kind == FS_WIRE_FLUSHED_PUT) {
        held_request *flush = hold_up(half, &(fs_wire_request){.kind = FS_WIRE_FLUSH}, 0);
        flush->state = IS_BEING_READ;
        landed = &flush->landed;
        landed->done = flush_landed_put;
    }
    fs_mtl_land(message, &into, 0, landed);
}

static void take_request(const fs_mtl_message *message) {
    const fs_wire_request *request = message->header;
    if (message->header_bytes != sizeof *request) return;
    fs_osc_link *link = host->find_link(request->window, request->sender, message->source);
    if (!link) return;
    fs_target_half *half = &fs_pt2pt_channel_of(link)->target;
    if (request->kind == FS_WIRE_SIGNAL) {
        pass_to_engine(half, request);
    } else if (request->kind == FS_WIRE_LARGE_PUT || request->kind == FS_WIRE_FLUSHED_PUT) {
        land_large_put(half, message);
    } else if (request->kind == FS_WIRE_STAGED) {
        read_staged(half, message);
    } else if (admit(half, message->payload != NULL) &&
               (!STAILQ_EMPTY(&half->held_up) ||
                !serve(half, request, message->payload, message->payload_bytes))) {
        memcpy(hold_up(half, request, message->payload_bytes)->payload, message->payload,
               message->payload_bytes);
    }
}

void fs_pt2pt_serve_requests(const fs_osc_host *engine) {
    host = engine;
    fs_mtl_listen(FS_CHANNEL_OSC_REQUEST, take_request);
}

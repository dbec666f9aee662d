// The target's side of window messages. Handlers never wait: a request that finds a lock taken is
// held up, with all that follow it from the same origin, and tried again at each poll.
#include "osc/window.h"

#include "core/agent.h"
#include "core/progress.h"
#include "osc/lockword.h"
#include "osc/pt2pt/pt2pt.h"
#include "osc/watch.h"

#include <stdlib.h>
#include <string.h>

typedef struct fs_osc_held_request {
    STAILQ_ENTRY(fs_osc_held_request) link;
    fs_wire_request request;
    size_t payload_bytes;
    _Alignas(8) char payload[];
} held_request;

static LIST_HEAD(, fs_osc_peer) held_up_origins;

static int rank_in_job(const fs_osc_peer *origin) { return origin->links[FS_LINK_MESSAGES].peer; }

static fs_wire_reply reply_to(fs_osc_peer *origin) {
    fs_wire_reply reply = {origin->win->comm->context, origin->win->rank, origin->fault};
    origin->fault = MPI_SUCCESS;
    return reply;
}

// Returns room for the data; fs_mtl_commit follows.
static char *begin_answer(fs_osc_peer *origin, size_t bytes) {
    fs_wire_reply reply = reply_to(origin);
    char *room = fs_mtl_reserve(rank_in_job(origin), FS_CHANNEL_OSC_REPLY, sizeof reply, bytes);
    memcpy(room, &reply, sizeof reply);
    return room + sizeof reply;
}

static void answer(fs_osc_peer *origin, const void *data, size_t bytes) {
    if (bytes > FS_MTL_INLINE_MAX) {
        fs_wire_reply reply = reply_to(origin);
        fs_buffer streamed = fs_buffer_of_bytes(data, bytes);
        fs_mtl_send(rank_in_job(origin), FS_CHANNEL_OSC_REPLY, &reply, sizeof reply, &streamed,
                    NULL);
        return;
    }
    char *room = begin_answer(origin, bytes);
    if (bytes) fs_copy(room, data, bytes);
    fs_mtl_commit(rank_in_job(origin));
}

static bool admit(fs_osc_peer *origin, bool is_valid) {
    if (!is_valid) origin->fault = MPI_ERR_RMA_RANGE;
    return is_valid;
}

static bool serve_step(fs_osc_peer *origin, const fs_osc_step *step, const char *payload,
                       size_t payload_bytes) {
    _Alignas(FS_CACHE_LINE) char inbound[FS_WIRE_STEP_BYTES];
    fs_stretch blocks;
    bool admitted = admit(origin, fs_win_admits_step(origin->win, &origin->lists, step, payload,
                                                     payload_bytes, &blocks));
    const fs_osc_reach here = {.owner = fs_node.index};
    if (admitted && step->verb == FS_OSC_GET) { // it cannot be held up, so it reads into its reply
        fs_osc_step_apply(step, &blocks, NULL, begin_answer(origin, step->bytes), &here);
        fs_mtl_commit(rank_in_job(origin));
        return true;
    }
    if (admitted && !fs_osc_step_apply(step, &blocks, payload + step->layout_bytes, inbound, &here))
        return false;
    if (fs_osc_step_inbound(step)) answer(origin, inbound, admitted ? step->bytes : 0);
    return true;
}

static void serve_large_get(fs_osc_peer *origin, uintptr_t address, size_t bytes) {
    bool admitted = admit(origin, fs_win_covers(origin->win, address, bytes));
    answer(origin, (const void *)address, admitted ? bytes : 0);
}

static void land_large_put(fs_osc_peer *origin, uintptr_t address, const fs_mtl_message *message) {
    fs_buffer into = fs_buffer_of_bytes((void *)address, message->payload_bytes);
    if (admit(origin, fs_win_covers(origin->win, address, message->payload_bytes)))
        fs_mtl_land(message, &into, 0, NULL);
}

static void describe(fs_osc_peer *origin, const fs_wire_request *request) {
    fs_win *win = origin->win;
    fs_osc_description out;
    memset(&out, 0, offsetof(fs_osc_description, key.packed));
    if (request->kind == FS_WIRE_LOCATE) {
        fs_win_locate(win, request->argument, origin, &out);
    } else {
        out.card = win->seat->card;
        void *exposure =
            request->argument < FS_EXPOSURES ? win->exposures[request->argument] : NULL;
        if (exposure) win->component->pack_key(exposure, &out.key);
    }
    answer(origin, &out, offsetof(fs_osc_description, key.packed) + out.key.bytes);
}

// Returns false if the request has to wait.
static bool serve(fs_osc_peer *origin, const fs_wire_request *request, const void *payload,
                  size_t payload_bytes) {
    fs_lockword word = {&origin->win->seat->lock};
    switch (request->kind) {
    case FS_WIRE_STEP: return serve_step(origin, &request->step, payload, payload_bytes);
    case FS_WIRE_LIST:
        admit(origin, fs_osc_admit_list(&origin->lists, origin->win->size, payload, payload_bytes));
        break;
    case FS_WIRE_LARGE_GET:
        serve_large_get(origin, request->step.address, request->argument);
        break;
    case FS_WIRE_LOCK:
        if (!fs_lockword_try(&word, request->argument, &origin->lock_wanted_ns)) return false;
        origin->lock_wanted_ns = 0;
        if (request->argument) fs_osc_sign_lock(origin->win->seat, origin->rank);
        break;
    case FS_WIRE_UNLOCK: fs_lockword_leave(&word, request->argument); break;
    case FS_WIRE_FLUSH:
        atomic_thread_fence(memory_order_seq_cst); // the reply promises that our stores are visible
        answer(origin, NULL, 0);
        break;
    case FS_WIRE_DESCRIBE:
    case FS_WIRE_LOCATE: describe(origin, request); break;
    case FS_WIRE_NOTIFY:
        if (admit(origin, request->argument < FS_OSC_COUNTERS))
            fs_osc_raise(&origin->win->seat->counters[request->argument], fs_node.index);
        break;
    case FS_WIRE_COMPLETE: origin->win->completions_due--; break;
    default: break;
    }
    return true;
}

static bool retry(void);

// Whoever frees a lock word or a stripe tells nobody.
static fs_rest arm(void) { return retry() ? FS_REST_NONE : FS_REST_NAP; }

static fs_source source = {.poll = retry, .arm = arm};

static void hold_up(fs_osc_peer *origin, const fs_mtl_message *message) {
    held_request *held = fs_allocate(sizeof *held + message->payload_bytes);
    held->request = *(const fs_wire_request *)message->header;
    held->payload_bytes = message->payload_bytes;
    memcpy(held->payload, message->payload, message->payload_bytes);
    if (LIST_EMPTY(&held_up_origins)) {
        fs_progress_add(&source);
        fs_agent_attend();
    }
    if (STAILQ_EMPTY(&origin->held_up)) LIST_INSERT_HEAD(&held_up_origins, origin, in_held_up);
    STAILQ_INSERT_TAIL(&origin->held_up, held, link);
}

static void drop_first(fs_osc_peer *origin) {
    held_request *held = STAILQ_FIRST(&origin->held_up);
    STAILQ_REMOVE_HEAD(&origin->held_up, link);
    free(held);
    if (!STAILQ_EMPTY(&origin->held_up)) return;
    LIST_REMOVE(origin, in_held_up);
    if (LIST_EMPTY(&held_up_origins)) fs_progress_remove(&source);
}

void fs_osc_peer_abandon_requests(fs_osc_peer *origin) {
    while (!STAILQ_EMPTY(&origin->held_up)) drop_first(origin);
}

static bool retry(void) {
    bool worked = false;
    for (fs_osc_peer *origin = LIST_FIRST(&held_up_origins), *next; origin; origin = next) {
        next = LIST_NEXT(origin, in_held_up);
        for (const held_request *held;
             (held = STAILQ_FIRST(&origin->held_up)) &&
             serve(origin, &held->request, held->payload, held->payload_bytes);) {
            drop_first(origin);
            worked = true;
        }
        fs_mtl_push(rank_in_job(origin));
    }
    return worked;
}

// The window's peer that sent a message, or NULL if the message names no such thing.
static fs_osc_peer *sender_of(const fs_mtl_message *message, uint64_t window, int32_t sender) {
    fs_win *win = fs_win_named(window);
    if (!win || !win->component || sender < 0 || sender >= win->size ||
        fs_group_world_rank(win->comm->group, sender) != message->source)
        return NULL;
    return fs_osc_peer_at(win, sender);
}

static void take_request(const fs_mtl_message *message) {
    const fs_wire_request *request = message->header;
    if (message->header_bytes != sizeof *request) return;
    fs_osc_peer *origin = sender_of(message, request->window, request->sender);
    if (!origin) return;
    switch (request->kind) {
    case FS_WIRE_POST: origin->posts++; break;
    case FS_WIRE_REVOKE:
        fs_osc_peer_revoke(origin, request->argument);
        fs_osc_pt2pt_tell(&origin->links[FS_LINK_MESSAGES], FS_WIRE_REVOKED, 0);
        break;
    case FS_WIRE_REVOKED: fs_win_take_revoked(origin->win); break;
    // Its lock was granted before it was sent, and puts are in no order with what is held up.
    case FS_WIRE_LARGE_PUT: land_large_put(origin, request->step.address, message); break;
    default:
        if (!admit(origin, message->payload != NULL)) break;
        if (!STAILQ_EMPTY(&origin->held_up) ||
            !serve(origin, request, message->payload, message->payload_bytes))
            hold_up(origin, message);
    }
}

static void take_reply(const fs_mtl_message *message) {
    const fs_wire_reply *reply = message->header;
    if (message->header_bytes != sizeof *reply) return;
    fs_osc_peer *target = sender_of(message, reply->window, reply->sender);
    if (target) fs_osc_pt2pt_take_reply(&target->links[FS_LINK_MESSAGES], message);
}

void fs_osc_service_init(void) {
    fs_mtl_listen(FS_CHANNEL_OSC_REQUEST, take_request);
    fs_mtl_listen(FS_CHANNEL_OSC_NOTICE, take_request);
    fs_mtl_listen(FS_CHANNEL_OSC_REPLY, take_reply);
}

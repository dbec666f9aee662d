// Posting work requests and retiring them. Only the last request of a chain is signalled, and its
// completion stands for all before it.
#include "fabric/verbs/connection.h"

#include "core/in_flight.h"

#include <errno.h>

size_t fs_verbs_outstanding;

static LIST_HEAD(, fs_verbs_pair) chained, owing;

void fs_verbs_reserve(fs_verbs_connection *connection, bool reserved) {
    connection->is_reserved = reserved;
    reserved ? fs_verbs_outstanding++ : fs_verbs_outstanding--;
}

static FS_NOINLINE _Noreturn void fail_to_post(int failure) {
    errno = failure;
    fs_fatal("cannot post a work request on %s: %m", FS_NIC->address.name);
}

FS_ALWAYS_INLINE void ring_doorbell(const fs_verbs_pair *pair, struct ibv_send_wr *first) {
    static struct ibv_send_wr *refused;
    int failure = ibv_post_send(pair->qp, first, &refused);
    if (FS_UNLIKELY(failure)) fail_to_post(failure);
}

void fs_verbs_post(fs_verbs_connection *connection) {
    size_t length = connection->queued - connection->posted;
    if (length == 0) return;
    fs_verbs_pair *pair = connection->pair;
    struct ibv_send_wr *last = &pair->chain[length - 1].request;
    last->wr_id = connection->posted = connection->queued;
    last->send_flags |= IBV_SEND_SIGNALED;
    struct ibv_send_wr *successor = last->next;
    last->next = NULL;
    connection->chain_limit = 0;
    LIST_REMOVE(pair, in_chained);
    ring_doorbell(pair, &pair->chain[0].request);
    last->next = successor;
}

// The limit leaves the last place in the queue to a packet that may yet reserve it. A connection
// that is closing lets nothing join.
void fs_verbs_open_chain(fs_verbs_connection *connection) {
    if (connection->queued - connection->posted == FS_VERBS_CHAIN) fs_verbs_post(connection);
    if (connection->queued > connection->posted) return;
    LIST_INSERT_HEAD(&chained, connection->pair, in_chained);
    connection->chain_end = connection->pair->chain;
    connection->idle_below = 0;
    if (connection->is_up)
        connection->chain_limit =
            FS_MIN(connection->posted + FS_VERBS_CHAIN, connection->completed + FS_VERBS_DEPTH - 1);
}

// For the request that was queued last.
FS_ALWAYS_INLINE union fs_verbs_details *assign_duty(fs_verbs_connection *connection,
                                                     fs_verbs_duty duty) {
    size_t at = connection->queued % FS_VERBS_DEPTH;
    connection->pair->duties[at] = (uint8_t)duty;
    return &connection->pair->details[at];
}

// On a rail that is idle, nothing earlier is left to wait for.
static void note_stripe(fs_verbs_connection *rail, uint64_t stripe_of) {
    if (rail->stripe_landed == rail->stripe_queued)
        rail->stripe_landed = rail->stripe_completed = stripe_of - 1;
    rail->stripe_queued = stripe_of;
}

struct ibv_send_wr *fs_verbs_queue(fs_verbs_connection *connection, const void *local, size_t bytes,
                                   uint32_t local_key, const fs_verbs_cleanup *cleanup) {
    fs_verbs_open_chain(connection);
    struct fs_verbs_request *next = fs_verbs_extend_chain(connection, 0);
    next->segment = (struct ibv_sge){(uintptr_t)local, (uint32_t)bytes, local_key};
    assign_duty(connection, FS_DUTY_CLEANUP)->cleanup = *cleanup;
    if (cleanup->registration) {
        fs_registration_retain(cleanup->registration);
        fs_in_flight_add(1);
    }
    if (cleanup->stripe_of) note_stripe(connection, cleanup->stripe_of);
    if (cleanup->into.type) fs_datatype_retain(cleanup->into.type);
    if (cleanup->is_read) connection->last_read = connection->queued;
    return &next->request;
}

// Returns where the word will land.
FS_ALWAYS_INLINE uintptr_t expect_word(fs_verbs_connection *connection, void *result) {
    union fs_verbs_details *details = assign_duty(connection, FS_DUTY_WORD);
    details->word.landing = *fs_verbs_words.next++;
    details->word.result = result;
    connection->last_read = connection->queued;
    return (uintptr_t)details->word.landing;
}

struct ibv_send_wr *fs_verbs_queue_word(fs_verbs_connection *connection, void *result) {
    fs_verbs_open_chain(connection);
    struct fs_verbs_request *next = fs_verbs_extend_chain(connection, 0);
    next->segment =
        (struct ibv_sge){expect_word(connection, result), sizeof(uint64_t), fs_verbs_words.key};
    return &next->request;
}

// ---- Requests without a chain. The doorbell comes first, and the bookkeeping after it.

FS_ALWAYS_INLINE void post_alone(fs_verbs_connection *connection, struct ibv_send_wr *request) {
    request->wr_id = connection->queued + 1;
    ring_doorbell(connection->pair, request);
    connection->posted = ++connection->queued;
    connection->idle_below = 0;
    fs_verbs_outstanding++;
}

void fs_verbs_write_alone(const void *data, size_t bytes, uintptr_t address,
                          fs_verbs_connection *connection, uint32_t key) {
    struct fs_verbs_lone_request *lone = &connection->pair->lone_write;
    lone->segment.addr = (uintptr_t)data;
    lone->segment.length = (uint32_t)bytes;
    lone->request.wr.rdma.remote_addr = address;
    lone->request.wr.rdma.rkey = key;
    post_alone(connection, &lone->request);
}

void fs_verbs_post_word_alone(fs_verbs_connection *connection, void *result) {
    struct fs_verbs_lone_request *lone = &connection->pair->lone_word;
    lone->segment.addr = (uintptr_t)*fs_verbs_words.next;
    post_alone(connection, &lone->request);
    expect_word(connection, result);
}

// ---- Completion

static void set_owes_read(fs_verbs_pair *pair, bool owes_read) {
    if (pair->owes_read == owes_read) return;
    pair->owes_read = owes_read;
    if (owes_read)
        LIST_INSERT_HEAD(&owing, pair, in_owing);
    else
        LIST_REMOVE(pair, in_owing);
}

// It reads a real word, since a device may answer a read of no bytes without going to memory.
static void queue_confirmation(fs_verbs_connection *connection) {
    set_owes_read(connection->pair, !fs_verbs_has_room(connection));
    if (connection->pair->owes_read) return;
    const struct ibv_mr *words = fs_rails[connection->rail].words;
    fs_verbs_aim(
        fs_verbs_queue(connection, (uint64_t *)words->addr + FS_VERBS_SINK_WORD, sizeof(uint64_t),
                       words->lkey, &(fs_verbs_cleanup){.is_read = true}),
        IBV_WR_RDMA_READ, connection->address.flush_address, connection->address.flush_key);
}

void fs_verbs_confirm(fs_verbs_connection *connection, uint64_t number) {
    if (connection->last_read < number) queue_confirmation(connection);
    fs_verbs_post(connection);
}

void fs_verbs_post_all(void) {
    for (fs_verbs_pair *pair = LIST_FIRST(&owing), *next; pair; pair = next) {
        next = LIST_NEXT(pair, in_owing);
        queue_confirmation(pair->connection);
    }
    while (!LIST_EMPTY(&chained)) fs_verbs_post(LIST_FIRST(&chained)->connection);
}

static void clean_up(fs_verbs_connection *connection, const fs_verbs_cleanup *cleanup,
                     bool succeeded) {
    if (cleanup->into.type && succeeded)
        fs_buffer_unpack(&cleanup->into, cleanup->position, cleanup->bytes, cleanup->bounce);
    if (cleanup->into.type) fs_datatype_release(cleanup->into.type);
    if (cleanup->bounce) fs_verbs_bounce_return(cleanup->bounce);
    if (cleanup->registration) {
        fs_registration_release(cleanup->registration);
        fs_in_flight_remove(1);
    }
    if (cleanup->stripe_of) connection->stripe_completed = cleanup->stripe_of;
    if (!cleanup->is_read) return;
    connection->confirmed = connection->completed;
    connection->stripe_landed = connection->stripe_completed;
}

static void deliver_word(fs_verbs_connection *connection, const union fs_verbs_details *details,
                         bool succeeded) {
    if (details->word.result && succeeded)
        memcpy(details->word.result, details->word.landing, sizeof(uint64_t));
    *--fs_verbs_words.next = details->word.landing;
    connection->confirmed = connection->completed;
}

void fs_verbs_retire(fs_verbs_connection *connection, uint64_t number, bool succeeded) {
    fs_verbs_pair *pair = connection->pair;
    for (; connection->completed < number; fs_verbs_outstanding--) {
        size_t at = ++connection->completed % FS_VERBS_DEPTH;
        if (pair->duties[at] == FS_DUTY_CLEANUP)
            clean_up(connection, &pair->details[at].cleanup, succeeded);
        if (pair->duties[at] == FS_DUTY_WORD)
            deliver_word(connection, &pair->details[at], succeeded);
        pair->duties[at] = FS_NO_DUTY;
    }
    // This read comes first, or a stream of other work could keep taking its room.
    if (FS_UNLIKELY(pair->owes_read) && succeeded) queue_confirmation(connection);
    fs_verbs_note_if_idle(connection);
}

bool fs_verbs_drain(fs_verbs_connection *connection) {
    fs_verbs_confirm(connection, connection->queued);
    return connection->confirmed == connection->queued && !connection->is_reserved &&
           !connection->pair->owes_read;
}

void fs_verbs_abandon(fs_verbs_connection *connection) {
    if (connection->queued > connection->posted) LIST_REMOVE(connection->pair, in_chained);
    set_owes_read(connection->pair, false);
    fs_verbs_retire(connection, connection->queued, false);
}

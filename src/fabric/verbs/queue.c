// Posting work requests and retiring them. Only the last request of a chain is signalled, and its
// completion stands for all before it.
#include "fabric/verbs/connection.h"

#include <errno.h>

size_t fs_verbs_outstanding;

static LIST_HEAD(, fs_verbs_pair) chained, owing;

void fs_verbs_reserve(fs_verbs_connection *connection, bool reserved) {
    connection->is_reserved = reserved;
    reserved ? fs_verbs_outstanding++ : fs_verbs_outstanding--;
}

void fs_verbs_post(fs_verbs_connection *connection) {
    size_t length = connection->queued - connection->posted;
    if (length == 0) return;
    fs_verbs_pair *pair = connection->pair;
    struct ibv_send_wr *last = &pair->chain[length - 1].request, *refused;
    last->wr_id = connection->posted = connection->queued;
    last->send_flags |= IBV_SEND_SIGNALED;
    struct ibv_send_wr *successor = last->next;
    last->next = NULL;
    connection->chain_limit = 0;
    LIST_REMOVE(pair, in_chained);
    if ((errno = ibv_post_send(pair->qp, &pair->chain[0].request, &refused)))
        fs_fatal("cannot post a work request to rank %d: %m", connection->peer);
    last->next = successor;
}

// The limit leaves the last place in the queue to a packet that may yet reserve it. A connection
// that is closing lets nothing join.
void fs_verbs_open_chain(fs_verbs_connection *connection) {
    if (connection->queued - connection->posted == FS_VERBS_CHAIN) fs_verbs_post(connection);
    if (connection->queued > connection->posted) return;
    LIST_INSERT_HEAD(&chained, connection->pair, in_chained);
    connection->chain_end = connection->pair->chain;
    if (connection->is_up)
        connection->chain_limit =
            FS_MIN(connection->posted + FS_VERBS_CHAIN, connection->completed + FS_VERBS_DEPTH - 1);
}

struct ibv_send_wr *fs_verbs_queue(fs_verbs_connection *connection, const void *local, size_t bytes,
                                   uint32_t local_key, const fs_verbs_cleanup *cleanup) {
    fs_verbs_open_chain(connection);
    struct fs_verbs_request *next = fs_verbs_extend_chain(connection, 0);
    next->segment = (struct ibv_sge){(uintptr_t)local, (uint32_t)bytes, local_key};
    connection->pair->needs_cleanup[connection->queued % FS_VERBS_DEPTH] = true;
    connection->pair->cleanups[connection->queued % FS_VERBS_DEPTH] = *cleanup;
    if (cleanup->into.type) fs_datatype_retain(cleanup->into.type);
    if (cleanup->is_read) connection->last_read = connection->queued;
    return &next->request;
}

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
    struct ibv_sge sink = fs_verbs_confirmation_sink();
    struct ibv_send_wr *request = fs_verbs_queue(connection, (void *)sink.addr, sink.length,
                                                 sink.lkey, &(fs_verbs_cleanup){.is_read = true});
    request->opcode = IBV_WR_RDMA_READ;
    request->wr.rdma.remote_addr = connection->address.flush_address;
    request->wr.rdma.rkey = connection->address.flush_key;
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

void fs_verbs_retire(fs_verbs_connection *connection, uint64_t number, bool succeeded) {
    fs_verbs_pair *pair = connection->pair;
    for (; connection->completed < number; fs_verbs_outstanding--) {
        size_t at = ++connection->completed % FS_VERBS_DEPTH;
        if (!pair->needs_cleanup[at]) continue;
        pair->needs_cleanup[at] = false;
        const fs_verbs_cleanup *cleanup = &pair->cleanups[at];
        if (cleanup->into.type && succeeded)
            fs_buffer_unpack(&cleanup->into, cleanup->position, cleanup->bytes, cleanup->bounce);
        if (cleanup->into.type) fs_datatype_release(cleanup->into.type);
        if (cleanup->bounce) fs_verbs_bounce_return(cleanup->bounce);
        if (cleanup->registration) fs_verbs_give_back(cleanup->registration);
        if (cleanup->is_read) connection->confirmed = connection->completed;
    }
    // This read comes first, or a stream of other work could keep taking its room.
    if (FS_UNLIKELY(pair->owes_read) && succeeded) queue_confirmation(connection);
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

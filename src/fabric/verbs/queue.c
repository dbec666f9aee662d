// Posting work requests and retiring them. Only the last request of a chain is
// signalled, and its completion stands for all before it.
#include "fabric/verbs/device.h"

#include <errno.h>

struct fs_verbs_queues fs_verbs_queues;

void fs_verbs_reserve(fs_verbs_connection *connection, bool reserved) {
    connection->is_reserved = reserved;
    reserved ? fs_verbs_queues.outstanding++ : fs_verbs_queues.outstanding--;
}

void fs_verbs_post(fs_verbs_connection *connection) {
    size_t length = connection->queued - connection->posted;
    if (length == 0) return;
    struct ibv_send_wr *last = &connection->chain[length - 1].request, *refused;
    last->wr_id = connection->posted = connection->queued;
    last->send_flags |= IBV_SEND_SIGNALED;
    struct ibv_send_wr *successor = last->next;
    last->next = NULL;
    connection->chain_limit = 0;
    LIST_REMOVE(connection, in_chained);
    if ((errno = ibv_post_send(connection->qp, &connection->chain[0].request, &refused)))
        fs_fatal("cannot post a work request to rank %d: %m", connection->peer);
    last->next = successor;
}

// The limit leaves the last place in the queue to a packet that may yet reserve it.
void fs_verbs_open_chain(fs_verbs_connection *connection) {
    if (connection->queued - connection->posted == FS_VERBS_CHAIN) fs_verbs_post(connection);
    if (connection->queued > connection->posted) return;
    LIST_INSERT_HEAD(&fs_verbs_queues.chained, connection, in_chained);
    connection->chain_end = connection->chain;
    connection->chain_limit =
        FS_MIN(connection->posted + FS_VERBS_CHAIN, connection->completed + FS_VERBS_DEPTH - 1);
}

struct ibv_send_wr *fs_verbs_queue(fs_verbs_connection *connection, const void *local, size_t bytes,
                                   uint32_t local_key, const fs_verbs_cleanup *cleanup) {
    fs_verbs_open_chain(connection);
    struct fs_verbs_link *link = fs_verbs_extend_chain(connection, 0);
    link->segment = (struct ibv_sge){(uintptr_t)local, (uint32_t)bytes, local_key};
    if (cleanup) {
        connection->needs_cleanup[connection->queued % FS_VERBS_DEPTH] = true;
        connection->cleanups[connection->queued % FS_VERBS_DEPTH] = *cleanup;
        if (cleanup->into.type) fs_datatype_retain(cleanup->into.type);
    }
    return &link->request;
}

void fs_verbs_retire(fs_verbs_connection *connection, uint64_t number, bool succeeded) {
    for (; connection->completed < number; fs_verbs_queues.outstanding--) {
        size_t at = ++connection->completed % FS_VERBS_DEPTH;
        if (!connection->needs_cleanup[at]) continue;
        connection->needs_cleanup[at] = false;
        const fs_verbs_cleanup *cleanup = &connection->cleanups[at];
        if (cleanup->into.type && succeeded)
            fs_buffer_unpack(&cleanup->into, cleanup->position, cleanup->bytes, cleanup->bounce);
        if (cleanup->into.type) fs_datatype_release(cleanup->into.type);
        if (cleanup->bounce) fs_verbs_bounce_return(cleanup->bounce);
        if (cleanup->registration) fs_verbs_give_back(cleanup->registration);
    }
}

void fs_verbs_abandon(fs_verbs_connection *connection) {
    if (connection->queued > connection->posted) LIST_REMOVE(connection, in_chained);
    fs_verbs_retire(connection, connection->queued, false);
}

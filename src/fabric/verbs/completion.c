// Polling the completion queue, and receiving sends.
#include "core/agent.h"
#include "fabric/verbs/device.h"

#include <errno.h>

enum { COMPLETIONS_PER_POLL = 16 };

// Marks the id of a receive. A send's id is its number on its connection.
#define RECEIVE_ID ((uint64_t)1 << 63)

static struct {
    struct ibv_mr *buffers;
    size_t bytes_each;
    void (*receive)(int peer, const char *data, size_t bytes);
} inbound;

static char *inbound_buffer(size_t index) {
    return (char *)inbound.buffers->addr + index * inbound.bytes_each;
}

static void await_send(size_t index) {
    struct ibv_sge segment = {(uintptr_t)inbound_buffer(index), (uint32_t)inbound.bytes_each,
                              inbound.buffers->lkey};
    struct ibv_recv_wr *refused, request = {RECEIVE_ID | index, NULL, &segment, 1};
    if ((errno = ibv_post_srq_recv(fs_nic.receives, &request, &refused)))
        fs_fatal("cannot post a receive: %m");
}

int fs_verbs_listen(size_t bytes, void (*receive)(int peer, const char *data, size_t bytes)) {
    inbound.bytes_each = fs_align_up(bytes, FS_CACHE_LINE);
    inbound.receive = receive;
    FS_TRY(fs_verbs_buffer_create(FS_VERBS_RECEIVES * inbound.bytes_each, &inbound.buffers));
    for (size_t index = 0; index < FS_VERBS_RECEIVES; index++) await_send(index);
    return MPI_SUCCESS;
}

void fs_verbs_receive_buffers_destroy(void) {
    fs_verbs_buffer_destroy(inbound.buffers);
    inbound.buffers = NULL;
}

static void complete(const struct ibv_wc *completion) {
    fs_verbs_connection *connection = fs_verbs_connection_of(completion->qp_num);
    if (!connection) {
        fs_verbs_complete_datagram(completion);
    } else if (completion->status != IBV_WC_SUCCESS) {
        fs_lose_peer(connection->peer, fs_ibv.ibv_wc_status_str(completion->status));
    } else if (completion->wr_id & RECEIVE_ID) {
        size_t index = completion->wr_id & ~RECEIVE_ID;
        fs_verbs_mark_up(connection);
        inbound.receive(connection->peer, inbound_buffer(index), completion->byte_len);
        await_send(index);
    } else {
        fs_verbs_retire(connection, completion->wr_id, true);
    }
}

static bool poll_device(void) {
    while (!LIST_EMPTY(&fs_verbs_queues.chained))
        fs_verbs_post(LIST_FIRST(&fs_verbs_queues.chained));
    fs_verbs_keep_calling();
    struct ibv_wc completions[COMPLETIONS_PER_POLL];
    int count = ibv_poll_cq(fs_nic.completions, COMPLETIONS_PER_POLL, completions);
    if (count < 0) fs_fatal("the RDMA completion queue has failed");
    for (int i = 0; i < count; i++) complete(&completions[i]);
    return count > 0;
}

// Only arriving sends raise an event, so our own completions never wake the agent; naps find them.
static fs_rest arm_device(void) {
    struct ibv_cq *queue;
    void *context;
    while (fs_ibv.ibv_get_cq_event(fs_nic.events, &queue, &context) == 0)
        fs_ibv.ibv_ack_cq_events(queue, 1);
    ibv_req_notify_cq(fs_nic.completions, true);
    if (poll_device()) return FS_REST_NONE; // the request covers only what arrives after it
    return fs_verbs_queues.outstanding > 0 || fs_verbs_keep_calling() ? FS_REST_NAP : FS_REST_SLEEP;
}

static fs_source source = {.poll = poll_device, .arm = arm_device};

void fs_verbs_polling_begin(void) {
    fs_progress_watch(fs_nic.events->fd);
    fs_progress_add(&source);
    fs_agent_attend();
}

void fs_verbs_polling_end(void) {
    fs_progress_remove(&source);
    fs_progress_unwatch(fs_nic.events->fd);
}

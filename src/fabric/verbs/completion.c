// Polling the completion queue.
#include "fabric/verbs/connection.h"

#include "core/agent.h"
#include "core/progress.h"

enum { COMPLETIONS_PER_POLL = 16 };

static void complete(const struct ibv_wc *completion) {
    fs_verbs_connection *connection = fs_verbs_connection_of(completion->qp_num);
    if (!connection) {
        fs_verbs_take_datagram(completion);
    } else if (completion->status != IBV_WC_SUCCESS) {
        fs_verbs_lose(connection, fs_ibv.ibv_wc_status_str(completion->status));
    } else if (completion->wr_id & FS_VERBS_RECEIVE_ID) {
        fs_verbs_mark_up(connection);
        fs_verbs_take_receive(connection, completion);
    } else {
        fs_verbs_retire(connection, completion->wr_id, true);
    }
}

static bool poll_device(void) {
    fs_verbs_post_all();
    struct ibv_wc completions[COMPLETIONS_PER_POLL];
    int count = ibv_poll_cq(fs_nic.completions, COMPLETIONS_PER_POLL, completions);
    if (count < 0) {
        fs_verbs_read_events();
        fs_fatal("the completion queue has failed on %s", fs_nic.address.name);
    }
    for (int i = 0; i < count; i++) complete(&completions[i]);
    return fs_verbs_attend_connections() || count > 0;
}

// Only arriving sends raise an event, so our own completions never wake the agent; naps find them.
static fs_rest arm_device(void) {
    struct ibv_cq *queue;
    void *context;
    while (fs_ibv.ibv_get_cq_event(fs_nic.channel, &queue, &context) == 0)
        fs_ibv.ibv_ack_cq_events(queue, 1);
    ibv_req_notify_cq(fs_nic.completions, true);
    if (poll_device()) return FS_REST_NONE; // the request covers only what arrives after it
    return fs_verbs_outstanding == 0 && fs_verbs_connections_are_settled() ? FS_REST_SLEEP
                                                                           : FS_REST_NAP;
}

static fs_source source = {.poll = poll_device, .arm = arm_device, .inspect = fs_verbs_read_events};

void fs_verbs_polling_begin(void) {
    fs_progress_watch(fs_nic.channel->fd);
    fs_progress_add(&source);
    fs_agent_attend();
}

void fs_verbs_polling_end(void) {
    fs_progress_remove(&source);
    fs_progress_unwatch(fs_nic.channel->fd);
}

// Polling the completion queue.
#include "fabric/verbs/connection.h"

#include "core/agent.h"
#include "core/progress.h"

enum { COMPLETIONS_PER_POLL = 16 };

static void complete(size_t rail, const struct ibv_wc *completion) {
    fs_verbs_connection *connection = fs_verbs_connection_of(rail, completion->qp_num);
    if (!connection) {
        if (rail == 0) fs_verbs_take_datagram(completion);
    } else if (completion->status != IBV_WC_SUCCESS) {
        fs_verbs_lose(connection, fs_ibv.ibv_wc_status_str(completion->status));
    } else if (completion->wr_id & FS_VERBS_RECEIVE_ID) {
        fs_verbs_mark_up(connection);
        fs_verbs_take_receive(connection, completion);
    } else {
        fs_verbs_retire(connection, completion->wr_id, true);
    }
}

static bool poll_rail(size_t rail) {
    struct ibv_wc completions[COMPLETIONS_PER_POLL];
    int count = ibv_poll_cq(fs_rails[rail].completions, COMPLETIONS_PER_POLL, completions);
    if (count < 0) {
        fs_verbs_read_events();
        fs_fatal("the completion queue has failed on %s", fs_rails[rail].address.name);
    }
    for (int i = 0; i < count; i++) complete(rail, &completions[i]);
    return count > 0;
}

// Nothing arrives on a further rail unasked.
static bool poll_device(void) {
    fs_verbs_post_all();
    bool worked = poll_rail(0);
    for (size_t rail = 1; rail < fs_rail_count && fs_verbs_outstanding > 0; rail++)
        worked |= poll_rail(rail);
    return fs_verbs_attend_connections() || worked;
}

// Only arriving sends raise an event, so our own completions never wake the agent; naps find them.
static fs_rest arm_device(void) {
    struct ibv_cq *queue;
    void *context;
    while (fs_ibv.ibv_get_cq_event(FS_NIC->channel, &queue, &context) == 0)
        fs_ibv.ibv_ack_cq_events(queue, 1);
    ibv_req_notify_cq(FS_NIC->completions, true);
    if (poll_device()) return FS_REST_NONE; // the request covers only what arrives after it
    return fs_verbs_outstanding == 0 && fs_verbs_connections_are_settled() ? FS_REST_SLEEP
                                                                           : FS_REST_NAP;
}

static void inspect(void) {
    fs_verbs_read_events();
    fs_registration_cache_tidy();
}

static fs_source source = {.poll = poll_device, .arm = arm_device, .inspect = inspect};

void fs_verbs_polling_begin(void) {
    fs_progress_watch(FS_NIC->channel->fd);
    fs_progress_add(&source);
    fs_agent_attend();
}

void fs_verbs_polling_end(void) {
    fs_progress_remove(&source);
    fs_progress_unwatch(FS_NIC->channel->fd);
}

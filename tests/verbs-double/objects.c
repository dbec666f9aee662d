// Protection domains, queues, queue pairs and address handles.
#include "double.h"

#include <errno.h>
#include <string.h>

void *create_object(size_t bytes) {
    nic.objects++;
    return calloc(1, bytes);
}

int destroy_object(void *object) {
    nic.objects--;
    free(object);
    return 0;
}

static void *refuse(int cause) {
    errno = cause;
    return NULL;
}

struct ibv_pd *ibv_alloc_pd(struct ibv_context *context) {
    struct ibv_pd *domain = create_object(sizeof *domain);
    domain->context = context;
    return domain;
}

int ibv_dealloc_pd(struct ibv_pd *domain) { return destroy_object(domain); }

// Anything that arrives counts as an event.
struct ibv_comp_channel *ibv_create_comp_channel(struct ibv_context *context) {
    struct ibv_comp_channel *channel = create_object(sizeof *channel);
    *channel = (struct ibv_comp_channel){context, nic.socket};
    return channel;
}

int ibv_destroy_comp_channel(struct ibv_comp_channel *channel) { return destroy_object(channel); }

int ibv_get_cq_event(struct ibv_comp_channel *channel, struct ibv_cq **queue, void **context) {
    errno = channel && queue && context ? EAGAIN : EINVAL;
    return -1;
}

void ibv_ack_cq_events(struct ibv_cq *queue, unsigned count) {
    REQUIRE(!count, "%p had no event", (void *)queue);
}

struct ibv_cq *ibv_create_cq(struct ibv_context *context, int depth, void *user_context,
                             struct ibv_comp_channel *channel, int vector) {
    REQUIRE(vector == 0, "there is one completion vector");
    completion_queue *queue = create_object(sizeof *queue);
    queue->base = (struct ibv_cq){context, channel, user_context, .cqe = depth};
    queue->arrivals = calloc(depth, sizeof *queue->arrivals);
    return &queue->base;
}

int ibv_destroy_cq(struct ibv_cq *queue) {
    free(((completion_queue *)queue)->arrivals);
    return destroy_object(queue);
}

static receive_queue receives_for(size_t depth) {
    return (receive_queue){calloc(depth + 1, sizeof(receive)), depth};
}

static shared_receives *last_shared_receives;

// For tests: the most buffers that have waited in the shared receive queue.
__attribute__((visibility("default"))) size_t double_shared_receives(void);
size_t double_shared_receives(void) {
    pthread_mutex_lock(&nic.lock);
    size_t count = last_shared_receives ? last_shared_receives->receives.most_posted : 0;
    pthread_mutex_unlock(&nic.lock);
    return count;
}

struct ibv_srq *ibv_create_srq(struct ibv_pd *domain, struct ibv_srq_init_attr *wish) {
    if (setup.profile.max_srq_wr == 0) return refuse(EOPNOTSUPP);
    if (wish->attr.max_wr > (uint32_t)setup.profile.max_srq_wr) return refuse(EINVAL);
    shared_receives *made = last_shared_receives = create_object(sizeof *made);
    made->base.context = domain->context;
    made->receives = receives_for(wish->attr.max_wr);
    return &made->base;
}

int ibv_destroy_srq(struct ibv_srq *queue) {
    last_shared_receives = NULL;
    free(((shared_receives *)queue)->receives.slots);
    return destroy_object(queue);
}

struct ibv_qp *ibv_create_qp(struct ibv_pd *domain, struct ibv_qp_init_attr *wish) {
    static uint32_t last_number;
    if (wish->qp_type == IBV_QPT_RC && setup.profile.has_only_datagrams) return refuse(EOPNOTSUPP);
    if (wish->cap.max_inline_data > setup.profile.max_inline) return refuse(EINVAL);
    bool is_full =
        wish->qp_type == IBV_QPT_RC && identity_of(domain->context).device == setup.full_device;
    if (is_full || nic.qp_count >= setup.qp_share) return refuse(ENOMEM);
    REQUIRE(++nic.qp_count < MAX_QPS && wish->cap.max_inline_data <= MAX_INLINE,
            "the double itself has no room for this queue pair");
    while (nic.qps[++last_number % MAX_QPS]) continue;
    queue_pair *made = create_object(sizeof *made);
    made->base = (struct ibv_qp){
        domain->context,  wish->qp_context,      .send_cq = wish->send_cq, .recv_cq = wish->recv_cq,
        .srq = wish->srq, .qp_num = last_number, .qp_type = wish->qp_type};
    made->inline_bytes = wish->cap.max_inline_data;
    made->depth = wish->cap.max_send_wr;
    made->requests = calloc(made->depth, sizeof(request));
    made->receives = receives_for(wish->cap.max_recv_wr);
    STAILQ_INIT(&made->late_writes);
    pthread_mutex_lock(&nic.lock);
    nic.qps[last_number % MAX_QPS] = made;
    pthread_mutex_unlock(&nic.lock);
    return &made->base;
}

int ibv_destroy_qp(struct ibv_qp *qp) {
    queue_pair *pair = (queue_pair *)qp;
    pthread_mutex_lock(&nic.lock);
    nic.qps[qp->qp_num % MAX_QPS] = NULL;
    nic.card->receiving_qps[qp->qp_num % MAX_QPS] = 0;
    nic.qp_count--;
    pthread_mutex_unlock(&nic.lock);
    drop_late_writes(pair);
    free(pair->requests);
    free(pair->receives.slots);
    return destroy_object(qp);
}

// The double reads the GID even from a route that is not global.
static identity identity_in(const struct ibv_ah_attr *path) {
    const uint8_t *gid = path->grh.dgid.raw;
    identity owner = {gid[8], gid[9], .device = gid[15]};
    memcpy(&owner.file, gid + 10, sizeof(uint16_t));
    memcpy(&owner.pid, gid + 12, 3);
    REQUIRE(path->port_num == LIVE_PORT, "a route starts at a port that is down");
    REQUIRE(path->dlid == lid_of(owner), "a route has the wrong LID");
    REQUIRE(setup.profile.is_infiniband || (path->is_global && path->grh.sgid_index == 1),
            "RoCE needs a global route");
    REQUIRE(path->sl == setup.service_level && path->grh.traffic_class == setup.traffic_class,
            "the fabric does not carry service level %d and traffic class %d", path->sl,
            path->grh.traffic_class);
    return owner;
}

int ibv_modify_qp(struct ibv_qp *qp, struct ibv_qp_attr *attributes, int mask) {
    static const int reliable[] = {
        [IBV_QPS_INIT] = IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS,
        [IBV_QPS_RTR] = IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
                        IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER,
        [IBV_QPS_RTS] = IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC | IBV_QP_RETRY_CNT |
                        IBV_QP_RNR_RETRY | IBV_QP_TIMEOUT};
    static const int datagram[] = {[IBV_QPS_INIT] = IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_QKEY,
                                   [IBV_QPS_RTS] = IBV_QP_SQ_PSN};
    queue_pair *pair = (queue_pair *)qp;
    enum ibv_qp_state state = attributes->qp_state;
    REQUIRE(state == qp->state + 1 && state <= IBV_QPS_RTS, "state %d cannot follow %d", state,
            qp->state);
    REQUIRE(mask == (IBV_QP_STATE | (qp->qp_type == IBV_QPT_RC ? reliable : datagram)[state]),
            "wrong attributes for state %d", state);
    REQUIRE(attributes->max_rd_atomic <= setup.profile.reads_begun &&
                attributes->max_dest_rd_atomic <= setup.profile.reads_served,
            "more reads at once than the device has");
    REQUIRE(!(mask & IBV_QP_TIMEOUT) || attributes->timeout > 0,
            "with a timeout of 0, a lost packet is never sent again");
    if (mask & IBV_QP_PKEY_INDEX)
        pair->is_in_partition = attributes->pkey_index == setup.pkey_index;
    if (mask & IBV_QP_QKEY) pair->qkey = attributes->qkey;
    if (mask & IBV_QP_AV) pair->peer = identity_in(&attributes->ah_attr);
    if (mask & IBV_QP_DEST_QPN) pair->peer_qp = attributes->dest_qp_num;
    qp->state = state;
    if (state == IBV_QPS_RTR) nic.card->receiving_qps[qp->qp_num % MAX_QPS] = qp->qp_num;
    return 0;
}

struct ibv_ah *ibv_create_ah(struct ibv_pd *domain, struct ibv_ah_attr *path) {
    struct ibv_ah *made = create_object(sizeof *made + sizeof(identity));
    made->context = domain->context;
    *(identity *)(made + 1) = identity_in(path);
    return made;
}

int ibv_destroy_ah(struct ibv_ah *path) { return destroy_object(path); }

// Posting, carrying out and completing work requests.
#include "double.h"

#include <errno.h>
#include <sched.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>
#include <valgrind/valgrind.h>

enum { POLLS_BEFORE_RDMA = 3, ROUTING_HEADER_BYTES = 40, LOSE_EVERY = 5, RETRY_US = 100 };
enum { MOST_LATE_BYTES = 16 * 1024, REQUESTS_BEFORE_FAILURE = 100 };

typedef struct {
    uint32_t qp, qkey; // the second is 0 on a reliable connection
} envelope;

__attribute__((visibility("default"))) double_traffic double_posted;

static request *request_at(const queue_pair *pair, size_t number) {
    return &pair->requests[number % pair->depth];
}

static bool is_rdma(const request *work) {
    return work->wr.opcode == IBV_WR_RDMA_WRITE || work->wr.opcode == IBV_WR_RDMA_READ;
}

static struct iovec local_side(request *work, int access) {
    if (work->wr.send_flags & IBV_SEND_INLINE)
        return (struct iovec){work->inline_data, work->segment.length};
    require_key(work->source, work->segment.lkey, work->segment.addr, work->segment.length, access);
    return (struct iovec){(void *)work->segment.addr, work->segment.length};
}

static void copy(identity owner, bool writes, struct iovec local, uintptr_t address) {
    struct iovec remote = {(void *)address, local.iov_len};
    VALGRIND_DISABLE_ERROR_REPORTING; // memcheck does not see a device read undefined bytes
    ssize_t moved =
        (writes ? process_vm_writev : process_vm_readv)(owner.pid, &local, 1, &remote, 1, 0);
    VALGRIND_ENABLE_ERROR_REPORTING;
    REQUIRE(moved == (ssize_t)local.iov_len, "registered memory at %#zx has gone", address);
}

static void land_oldest_write(queue_pair *pair) {
    late_write *write = STAILQ_FIRST(&pair->late_writes);
    STAILQ_REMOVE_HEAD(&pair->late_writes, link);
    pair->late_bytes -= write->bytes;
    require_key(pair->peer, write->key, write->address, write->bytes, IBV_ACCESS_REMOTE_WRITE);
    copy(pair->peer, true, (struct iovec){write->data, write->bytes}, write->address);
    free(write);
}

void drop_late_writes(queue_pair *pair) {
    for (late_write *write; (write = STAILQ_FIRST(&pair->late_writes)); free(write))
        STAILQ_REMOVE_HEAD(&pair->late_writes, link);
}

// The end of a write stays on its way until more writes push it on, or another request follows.
static void execute_write(queue_pair *pair, request *work) {
    struct iovec local = local_side(work, 0);
    uintptr_t address = work->wr.wr.rdma.remote_addr;
    require_key(pair->peer, work->wr.wr.rdma.rkey, address, local.iov_len, IBV_ACCESS_REMOTE_WRITE);
    size_t bytes = local.iov_len < MOST_LATE_BYTES ? local.iov_len : MOST_LATE_BYTES;
    size_t early = local.iov_len - bytes;
    while (pair->late_bytes + bytes > MOST_LATE_BYTES) land_oldest_write(pair);
    if (early) copy(pair->peer, true, (struct iovec){local.iov_base, early}, address);
    late_write *write = malloc(sizeof *write + bytes);
    *write = (late_write){.key = work->wr.wr.rdma.rkey, address + early, bytes};
    copy(identity_of(pair->base.context), false, (struct iovec){write->data, bytes},
         (uintptr_t)local.iov_base + early);
    STAILQ_INSERT_TAIL(&pair->late_writes, write, link);
    pair->late_bytes += bytes;
}

static void execute_read(request *work) {
    require_key(work->destination, work->wr.wr.rdma.rkey, work->wr.wr.rdma.remote_addr,
                work->segment.length, IBV_ACCESS_REMOTE_READ);
    copy(work->destination, false, local_side(work, IBV_ACCESS_LOCAL_WRITE),
         work->wr.wr.rdma.remote_addr);
}

// The word is always written back, so a CPU's update between the two copies is lost.
static void execute_atomic(request *work) {
    card *owner = card_of(work->destination);
    uint64_t address = work->wr.wr.atomic.remote_addr, operand = work->wr.wr.atomic.compare_add,
             old, value;
    REQUIRE(setup.profile.has_atomics, "the device has no atomics");
    REQUIRE(address % 8 == 0 && work->segment.length == 8, "an atomic is one aligned 8-byte word");
    require_key(work->destination, work->wr.wr.atomic.rkey, address, 8, IBV_ACCESS_REMOTE_ATOMIC);
    while (atomic_exchange(&owner->atomic_unit_busy, true)) sched_yield();
    copy(work->destination, false, (struct iovec){&old, 8}, address);
    sched_yield();
    value = work->wr.opcode == IBV_WR_ATOMIC_FETCH_AND_ADD ? old + operand
            : old == operand                               ? work->wr.wr.atomic.swap
                                                           : old;
    copy(work->destination, true, (struct iovec){&value, 8}, address);
    owner->atomic_unit_busy = false;
    memcpy(local_side(work, IBV_ACCESS_LOCAL_WRITE).iov_base, &old, 8);
}

// Returns false if the receiver has no room yet.
static bool execute_send(const queue_pair *pair, request *work) {
    static unsigned datagrams;
    bool is_reliable = pair->base.qp_type == IBV_QPT_RC;
    if (!is_reliable && ++datagrams % LOSE_EVERY == 0) return true;
    envelope to = {is_reliable ? pair->peer_qp : work->wr.wr.ud.remote_qpn,
                   is_reliable ? 0 : work->wr.wr.ud.remote_qkey};
    struct sockaddr_un name;
    struct iovec parts[] = {{&to, sizeof to}, local_side(work, 0)};
    struct msghdr message = {&name, socket_name(work->destination.pid, &name), parts, 2};
    return sendmsg(nic.socket, &message, 0) >= 0 || errno != EAGAIN || !is_reliable;
}

// Returns false if a send has stalled.
static bool execute_one(queue_pair *pair, request *work) {
    bool is_reliable = pair->base.qp_type == IBV_QPT_RC;
    if (pair->base.state == IBV_QPS_ERR) {
        work->status = IBV_WC_WR_FLUSH_ERR;
        return true;
    }
    if (!pair->is_in_partition || !can_reach(pair->base.context, work->destination)) {
        if (is_reliable) work->status = IBV_WC_RETRY_EXC_ERR;
        return true;
    }
    REQUIRE(!is_reliable ||
                card_of(pair->peer)->receiving_qps[pair->peer_qp % MAX_QPS] == pair->peer_qp,
            "the peer's queue pair cannot receive");
    if (work->wr.opcode == IBV_WR_RDMA_WRITE) {
        execute_write(pair, work);
        return true;
    }
    while (!STAILQ_EMPTY(&pair->late_writes)) land_oldest_write(pair);
    if (work->wr.opcode == IBV_WR_SEND) return execute_send(pair, work);
    work->wr.opcode == IBV_WR_RDMA_READ ? execute_read(work) : execute_atomic(work);
    return true;
}

// Carries out requests in order. Writes and reads wait for polls, unless something that a peer
// could be waiting for is behind them. Returns false if a send has stalled.
static bool execute(queue_pair *pair) {
    size_t urgent = pair->posted;
    while (urgent > pair->executed && is_rdma(request_at(pair, urgent - 1))) urgent--;
    for (; pair->executed < pair->posted; pair->executed++) {
        request *work = request_at(pair, pair->executed);
        if (pair->executed >= urgent && work->polls_to_wait > 0) break;
        if (!execute_one(pair, work)) return false;
    }
    return true;
}

void *retry_stalled_sends(void *unused) {
    pthread_mutex_lock(&nic.lock);
    while (!nic.closing) {
        bool all_sent = true;
        for (size_t number = 0; number < MAX_QPS; number++)
            if (nic.qps[number]) all_sent &= execute(nic.qps[number]);
        if (all_sent) {
            pthread_cond_wait(&nic.stalled, &nic.lock);
            continue;
        }
        pthread_mutex_unlock(&nic.lock);
        usleep(RETRY_US);
        pthread_mutex_lock(&nic.lock);
    }
    pthread_mutex_unlock(&nic.lock);
    return unused;
}

static void inject_failure(queue_pair *pair) {
    nic.has_event = true;
    if (setup.failure == PORT_FAILS) {
        nic.event = (struct ibv_async_event){{.port_num = LIVE_PORT}, IBV_EVENT_PORT_ERR};
        for (int i = 0; i < setup.devices; i++) setup.links[i].network = DOWN;
        return;
    }
    nic.event = (struct ibv_async_event){
        {.qp = &pair->base},
        setup.failure == QUEUE_PAIR_FAILS ? IBV_EVENT_QP_FATAL : IBV_EVENT_DEVICE_FATAL};
    pair->base.state = IBV_QPS_ERR;
}

static void count(const request *work) {
    double_traffic *traffic = &double_posted;
    traffic->requests++;
    traffic->sends += work->wr.opcode == IBV_WR_SEND;
    traffic->atomics += !is_rdma(work) && work->wr.opcode != IBV_WR_SEND;
    if (is_rdma(work)) traffic->rdma_bytes[work->source.device] += work->segment.length;
}

static void accept_request(queue_pair *pair, const struct ibv_send_wr *wr) {
    REQUIRE(pair->base.state == IBV_QPS_RTS || pair->base.state == IBV_QPS_ERR,
            "queue pair %u is not ready to send", pair->base.qp_num);
    if (setup.failure && pair->base.qp_type == IBV_QPT_RC &&
        ++nic.reliable_requests == REQUESTS_BEFORE_FAILURE)
        inject_failure(pair);
    REQUIRE(pair->posted - pair->retired < pair->depth, "the send queue's %zu slots are taken",
            pair->depth);
    REQUIRE(wr->num_sge == 1 && wr->sg_list->length <= setup.profile.max_message,
            "a request of %u bytes", wr->sg_list->length);
    request *work = request_at(pair, pair->posted++);
    *work = (request){*wr, *wr->sg_list, pair->peer, identity_of(pair->base.context),
                      .polls_to_wait = POLLS_BEFORE_RDMA};
    if (pair->base.qp_type == IBV_QPT_RC) count(work);
    if (pair->base.qp_type == IBV_QPT_UD) work->destination = *(identity *)(wr->wr.ud.ah + 1);
    if (!(wr->send_flags & IBV_SEND_INLINE)) return;
    REQUIRE(wr->opcode == IBV_WR_SEND || wr->opcode == IBV_WR_RDMA_WRITE,
            "only sends and writes can be inline");
    REQUIRE(work->segment.length <= pair->inline_bytes, "%u bytes are too many to inline",
            work->segment.length);
    memcpy(work->inline_data, (void *)work->segment.addr, work->segment.length);
}

static int post_send(struct ibv_qp *qp, struct ibv_send_wr *wr, struct ibv_send_wr **refused) {
    pthread_mutex_lock(&nic.lock);
    double_posted.doorbells += qp->qp_type == IBV_QPT_RC;
    for (*refused = NULL; wr; wr = wr->next) accept_request((queue_pair *)qp, wr);
    if (!execute((queue_pair *)qp)) pthread_cond_signal(&nic.stalled);
    pthread_mutex_unlock(&nic.lock);
    return 0;
}

static int post_receives(receive_queue *queue, struct ibv_recv_wr *wr,
                         struct ibv_recv_wr **refused) {
    for (*refused = NULL; wr; wr = wr->next) {
        REQUIRE(queue->posted - queue->taken < queue->depth, "the receive queue is full");
        queue->slots[queue->posted++ % queue->depth] = (receive){wr->wr_id, *wr->sg_list};
        if (queue->posted - queue->taken > queue->most_posted) queue->most_posted++;
    }
    return 0;
}

static int post_recv(struct ibv_qp *qp, struct ibv_recv_wr *wr, struct ibv_recv_wr **refused) {
    return post_receives(&((queue_pair *)qp)->receives, wr, refused);
}

static int post_srq_recv(struct ibv_srq *queue, struct ibv_recv_wr *wr,
                         struct ibv_recv_wr **refused) {
    return post_receives(&((shared_receives *)queue)->receives, wr, refused);
}

static receive_queue *receives_of(queue_pair *pair) {
    return pair->base.srq ? &((shared_receives *)pair->base.srq)->receives : &pair->receives;
}

// Returns false if there is nothing, or if a reliable send has to wait for a buffer.
static bool take_arrival(void) {
    envelope to;
    if (recv(nic.socket, &to, sizeof to, MSG_PEEK) != sizeof to) return false;
    queue_pair *pair = nic.qps[to.qp % MAX_QPS];
    bool is_known = pair && pair->base.qp_num == to.qp && pair->qkey == to.qkey;
    REQUIRE(is_known || to.qkey, "a send was on its way to queue pair %u, which has gone", to.qp);
    if (!is_known || receives_of(pair)->taken == receives_of(pair)->posted)
        return to.qkey && recv(nic.socket, &to, sizeof to, 0) > 0;
    receive_queue *queue = receives_of(pair);
    receive into = queue->slots[queue->taken++ % queue->depth];
    require_key(identity_of(pair->base.context), into.segment.lkey, into.segment.addr,
                into.segment.length, IBV_ACCESS_LOCAL_WRITE);
    size_t lead = pair->base.qp_type == IBV_QPT_UD ? ROUTING_HEADER_BYTES : 0;
    struct iovec parts[] = {{&to, sizeof to},
                            {(char *)into.segment.addr + lead, into.segment.length - lead}};
    struct msghdr message = {.msg_iov = parts, .msg_iovlen = 2};
    ssize_t bytes = recvmsg(nic.socket, &message, 0);
    REQUIRE(!(message.msg_flags & MSG_TRUNC), "a send is larger than its receive buffer");
    completion_queue *completions = (completion_queue *)pair->base.recv_cq;
    completions->arrivals[completions->added++ % completions->base.cqe] = (struct ibv_wc){
        into.id, .opcode = IBV_WC_RECV, .byte_len = bytes - sizeof to + lead, .qp_num = to.qp};
    return true;
}

// Only the completion of a signalled or failed request frees its slot, and those before it.
static bool take_completion(queue_pair *pair, struct ibv_wc *out) {
    for (size_t number = pair->retired; number < pair->executed; number++) {
        const request *work = request_at(pair, number);
        if (!(work->wr.send_flags & IBV_SEND_SIGNALED) && !work->status) continue;
        *out = (struct ibv_wc){work->wr.wr_id, work->status, .qp_num = pair->base.qp_num};
        pair->retired = number + 1;
        return true;
    }
    return false;
}

static int poll_cq(struct ibv_cq *queue, int capacity, struct ibv_wc *out) {
    int count = 0;
    size_t outstanding = 0;
    pthread_mutex_lock(&nic.lock);
    for (size_t number = 0; number < MAX_QPS; number++) {
        queue_pair *pair = nic.qps[number];
        if (!pair || pair->base.send_cq != queue) continue;
        outstanding += pair->posted - pair->retired;
        for (size_t each = pair->executed; each < pair->posted; each++)
            request_at(pair, each)->polls_to_wait -= request_at(pair, each)->polls_to_wait > 0;
        if (!execute(pair)) pthread_cond_signal(&nic.stalled);
        while (count < capacity && take_completion(pair, &out[count])) count++;
    }
    REQUIRE(outstanding <= (size_t)queue->cqe, "%zu requests could overrun the completion queue",
            outstanding);
    completion_queue *own = (completion_queue *)queue;
    while (count < capacity && (own->taken < own->added || take_arrival()))
        if (own->taken < own->added) out[count++] = own->arrivals[own->taken++ % queue->cqe];
    pthread_mutex_unlock(&nic.lock);
    return count;
}

static int req_notify_cq(struct ibv_cq *queue, int solicited_only) {
    REQUIRE(queue->channel && solicited_only, "only arrivals can raise events here");
    return 0;
}

const struct ibv_context_ops queue_operations = {.poll_cq = poll_cq,
                                                 .req_notify_cq = req_notify_cq,
                                                 .post_srq_recv = post_srq_recv,
                                                 .post_send = post_send,
                                                 .post_recv = post_recv};

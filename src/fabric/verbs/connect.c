// Making connections on first use. The two ends exchange queue pair numbers in datagrams, so no
// other network is involved. A call is repeated until it is answered, and calls may cross.
#include "fabric/verbs/device.h"

#include "boot/boot.h"
#include "core/agent.h"
#include "core/log.h"
#include "core/map.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    DATAGRAM_KEY = 0x46617273,
    ROUTING_HEADER_BYTES = 40, // precedes every received datagram
    SHORTEST_RECALL_NS = 20000000,
    LONGEST_RECALL_NS = 1000000000,
    RETRIES = 6, // 7 means "for ever" to soft-RoCE
    // A receiver without buffers is asked again after 0.64 ms, for as long as it takes.
    RECEIVER_PAUSE = 12,
    RETRY_FOR_EVER = 7,
};

typedef struct {
    unsigned char key[FS_JOB_KEY_BYTES];
    int32_t sender, receiver;
    uint32_t qp;        // the sender's end of the connection
    uint32_t is_answer; // that end can already receive
    fs_verbs_address address;
} greeting;

// Slots below FS_VERBS_DATAGRAMS receive, and the rest send.
typedef struct {
    char routing_header[ROUTING_HEADER_BYTES];
    greeting greeting;
} slot;

static struct ibv_qp *datagram_qp;
static struct ibv_mr *slots;
static uint64_t datagrams_sent, datagrams_done;
static fs_map by_peer, by_qp;
static LIST_HEAD(, fs_verbs_connection) calling;

fs_verbs_connection *fs_verbs_find(int peer) { return fs_map_find(&by_peer, (uint64_t)peer); }

fs_verbs_connection *fs_verbs_connection_of(uint32_t qp_number) {
    return fs_map_find(&by_qp, qp_number);
}

static slot *slot_at(size_t index) { return (slot *)slots->addr + index; }

static int modify(struct ibv_qp *qp, struct ibv_qp_attr attributes, int mask) {
    errno = fs_ibv.ibv_modify_qp(qp, &attributes, IBV_QP_STATE | mask);
    return errno ? fs_error(MPI_ERR_OTHER, "cannot bring a queue pair to state %d: %m",
                            attributes.qp_state)
                 : MPI_SUCCESS;
}

static struct ibv_ah_attr path_to(const fs_verbs_address *address) {
    bool is_global = fs_nic.port.link_layer == IBV_LINK_LAYER_ETHERNET ||
                     (fs_nic.port.flags & IBV_QPF_GRH_REQUIRED) ||
                     address->gid.global.subnet_prefix != fs_nic.address.gid.global.subnet_prefix;
    return (struct ibv_ah_attr){
        .grh = {.dgid = address->gid, .sgid_index = fs_nic.gid_index, .hop_limit = 64},
        .dlid = address->lid,
        .is_global = is_global,
        .port_num = fs_nic.port_number};
}

// Devices differ in how much they can inline, and refuse to say except by failing.
static int create_qp(fs_verbs_connection *connection) {
    for (uint32_t inline_bytes = FS_VERBS_INLINE_MAX;; inline_bytes /= 2) {
        struct ibv_qp_init_attr wish = {.send_cq = fs_nic.completions,
                                        .recv_cq = fs_nic.completions,
                                        .srq = fs_nic.receives,
                                        .cap = {.max_send_wr = FS_VERBS_DEPTH,
                                                .max_send_sge = 1,
                                                .max_inline_data = inline_bytes},
                                        .qp_type = IBV_QPT_RC};
        connection->qp = fs_ibv.ibv_create_qp(fs_nic.domain, &wish);
        connection->inline_bytes = FS_MIN(wish.cap.max_inline_data, FS_VERBS_INLINE_MAX);
        if (connection->qp) break;
        if (inline_bytes == 0)
            return fs_error(MPI_ERR_OTHER, "cannot create a queue pair: %m (see ulimit -l)");
    }
    unsigned access = IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE |
                      (fs_verbs_has_atomics() ? IBV_ACCESS_REMOTE_ATOMIC : 0);
    return modify(connection->qp,
                  (struct ibv_qp_attr){.qp_state = IBV_QPS_INIT,
                                       .qp_access_flags = access,
                                       .port_num = fs_nic.port_number},
                  IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS);
}

static void destroy(void *record) {
    fs_verbs_connection *connection = record;
    if (connection->qp) fs_ibv.ibv_destroy_qp(connection->qp);
    if (connection->datagram_path) fs_ibv.ibv_destroy_ah(connection->datagram_path);
    fs_verbs_abandon(connection);
    free(connection);
}

static int find_or_create(int peer, const fs_verbs_address *address, fs_verbs_connection **out) {
    if ((*out = fs_verbs_find(peer))) return MPI_SUCCESS;
    fs_verbs_connection *made = FS_NEW(fs_verbs_connection);
    made->peer = peer;
    made->address = *address;
    for (struct fs_verbs_link *link = made->chain; link < made->chain + FS_VERBS_CHAIN; link++)
        link->request = (struct ibv_send_wr){
            .next = (void *)(link + 1), .sg_list = &link->segment, .num_sge = 1};
    struct ibv_ah_attr path = path_to(address);
    made->datagram_path = fs_ibv.ibv_create_ah(fs_nic.domain, &path);
    int status = made->datagram_path
                     ? create_qp(made)
                     : fs_error(MPI_ERR_OTHER, "no RDMA route to rank %d: %m", peer);
    if (status != MPI_SUCCESS) {
        destroy(made);
        return status;
    }
    fs_map_set(&by_peer, (uint64_t)peer, made);
    fs_map_set(&by_qp, made->qp->qp_num, made);
    *out = made;
    return MPI_SUCCESS;
}

// Each try waits 4.096 us times 2 to this power; 0 waits for ever. A lost packet stalls its
// connection for a whole try, so the tries take at most the link's limit, and at least half of it.
static uint8_t ack_timeout(void) {
    uint64_t limit_ns = (uint64_t)fs_setting_number(FS_SETTING_LINK_TIMEOUT) * 1000000000;
    if (limit_ns == 0) return 0;
    return (uint8_t)FS_MIN(63 - __builtin_clzl(limit_ns / (RETRIES + 1) / 4096), 31);
}

static int make_ready(fs_verbs_connection *connection, uint32_t peer_qp) {
    if (connection->is_ready) return MPI_SUCCESS;
    const fs_verbs_address *peer = &connection->address;
    FS_TRY(modify(connection->qp,
                  (struct ibv_qp_attr){.qp_state = IBV_QPS_RTR,
                                       .path_mtu = FS_MIN(peer->mtu, fs_nic.address.mtu),
                                       .dest_qp_num = peer_qp,
                                       .ah_attr = path_to(peer),
                                       .max_dest_rd_atomic = fs_nic.address.reads,
                                       .min_rnr_timer = RECEIVER_PAUSE},
                  IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
                      IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER));
    FS_TRY(modify(connection->qp,
                  (struct ibv_qp_attr){.qp_state = IBV_QPS_RTS,
                                       .max_rd_atomic = (uint8_t)FS_MIN(
                                           peer->reads, fs_nic.limits.max_qp_init_rd_atom),
                                       .timeout = ack_timeout(),
                                       .retry_cnt = RETRIES,
                                       .rnr_retry = RETRY_FOR_EVER},
                  IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT |
                      IBV_QP_RNR_RETRY));
    connection->is_ready = true;
    return MPI_SUCCESS;
}

// With no slot free the datagram is dropped, as the network might drop it.
static void greet(const fs_verbs_connection *connection, bool is_answer) {
    if (datagrams_sent - datagrams_done == FS_VERBS_DATAGRAMS) return;
    size_t index = FS_VERBS_DATAGRAMS + datagrams_sent++ % FS_VERBS_DATAGRAMS;
    greeting *out = &slot_at(index)->greeting;
    *out = (greeting){{0},       fs_job.rank,   connection->peer, connection->qp->qp_num,
                      is_answer, fs_nic.address};
    memcpy(out->key, fs_job.key, sizeof out->key);
    struct ibv_sge segment = {(uintptr_t)out, sizeof *out, slots->lkey};
    struct ibv_send_wr *refused,
        request = {
            .wr_id = index,
            .sg_list = &segment,
            .num_sge = 1,
            .opcode = IBV_WR_SEND,
            .send_flags = IBV_SEND_SIGNALED | IBV_SEND_SOLICITED,
            .wr.ud = {connection->datagram_path, connection->address.datagram_qp, DATAGRAM_KEY}};
    if ((errno = ibv_post_send(datagram_qp, &request, &refused)))
        fs_fatal("cannot call rank %d: %m", connection->peer);
}

int fs_verbs_connect(int peer, const fs_verbs_address *address, fs_verbs_connection **out) {
    FS_TRY(find_or_create(peer, address, out));
    fs_verbs_connection *connection = *out;
    if (connection->is_up || connection->is_calling) return MPI_SUCCESS;
    if (peer == fs_job.rank) {
        FS_TRY(make_ready(connection, connection->qp->qp_num));
        connection->is_up = true;
        return MPI_SUCCESS;
    }
    connection->is_calling = true;
    connection->first_call_ns = fs_now_ns();
    LIST_INSERT_HEAD(&calling, connection, in_calling);
    fs_verbs_keep_calling();
    fs_agent_attend();
    return MPI_SUCCESS;
}

// A peer that computes answers late, so silence is never taken for failure.
bool fs_verbs_keep_calling(void) {
    fs_verbs_connection *connection;
    LIST_FOREACH (connection, &calling, in_calling) {
        uint64_t now = fs_now_ns(), waited = now - connection->first_call_ns;
        if (now < connection->next_call_ns) continue;
        if (waited >= LONGEST_RECALL_NS)
            fs_verbose("verbs", "rank %d has not answered yet", connection->peer);
        connection->next_call_ns =
            now + FS_MIN(FS_MAX(waited, SHORTEST_RECALL_NS), LONGEST_RECALL_NS);
        greet(connection, false);
    }
    return !LIST_EMPTY(&calling);
}

static void take_greeting(const greeting *heard) {
    if (!fs_job_key_matches(heard->key) || heard->receiver != fs_job.rank || heard->sender < 0 ||
        heard->sender >= fs_job.size)
        return;
    fs_verbs_connection *connection;
    if (find_or_create(heard->sender, &heard->address, &connection) != MPI_SUCCESS ||
        make_ready(connection, heard->qp) != MPI_SUCCESS)
        fs_fatal("cannot connect to rank %d: %s", heard->sender, fs_error_cause());
    if (!heard->is_answer)
        greet(connection, true);
    else
        fs_verbs_mark_up(connection);
}

void fs_verbs_mark_up(fs_verbs_connection *connection) {
    if (connection->is_calling) LIST_REMOVE(connection, in_calling);
    connection->is_calling = false;
    connection->is_up = true;
}

static int await_datagram(size_t index) {
    struct ibv_sge segment = {(uintptr_t)slot_at(index), sizeof(slot), slots->lkey};
    struct ibv_recv_wr *refused, request = {index, NULL, &segment, 1};
    errno = ibv_post_recv(datagram_qp, &request, &refused);
    return errno ? fs_error(MPI_ERR_OTHER, "cannot post a receive: %m") : MPI_SUCCESS;
}

void fs_verbs_complete_datagram(const struct ibv_wc *completion) {
    if (completion->status != IBV_WC_SUCCESS)
        fs_fatal("a connection datagram failed: %s", fs_ibv.ibv_wc_status_str(completion->status));
    if (completion->wr_id >= FS_VERBS_DATAGRAMS) {
        datagrams_done++;
        return;
    }
    if (completion->byte_len == sizeof(slot)) take_greeting(&slot_at(completion->wr_id)->greeting);
    if (await_datagram(completion->wr_id) != MPI_SUCCESS) fs_fatal("%s", fs_error_cause());
}

int fs_verbs_connections_open(void) {
    FS_TRY(fs_verbs_buffer_create(2 * sizeof(slot) * FS_VERBS_DATAGRAMS, &slots));
    struct ibv_qp_init_attr wish = {.send_cq = fs_nic.completions,
                                    .recv_cq = fs_nic.completions,
                                    .cap = {FS_VERBS_DATAGRAMS, FS_VERBS_DATAGRAMS, 1, 1},
                                    .qp_type = IBV_QPT_UD};
    datagram_qp = fs_ibv.ibv_create_qp(fs_nic.domain, &wish);
    if (!datagram_qp) return fs_error(MPI_ERR_OTHER, "cannot create a datagram queue pair: %m");
    fs_nic.address.datagram_qp = datagram_qp->qp_num;
    FS_TRY(modify(datagram_qp,
                  (struct ibv_qp_attr){.qp_state = IBV_QPS_INIT,
                                       .qkey = DATAGRAM_KEY,
                                       .port_num = fs_nic.port_number},
                  IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_QKEY));
    for (size_t index = 0; index < FS_VERBS_DATAGRAMS; index++) FS_TRY(await_datagram(index));
    FS_TRY(modify(datagram_qp, (struct ibv_qp_attr){.qp_state = IBV_QPS_RTR}, 0));
    return modify(datagram_qp, (struct ibv_qp_attr){.qp_state = IBV_QPS_RTS}, IBV_QP_SQ_PSN);
}

void fs_verbs_connections_close(void) {
    if (datagram_qp) fs_ibv.ibv_destroy_qp(datagram_qp);
    fs_map_clear(&by_qp, NULL);
    fs_map_clear(&by_peer, destroy);
    fs_verbs_buffer_destroy(slots);
    LIST_INIT(&calling);
    datagram_qp = NULL;
    slots = NULL;
    datagrams_sent = datagrams_done = 0;
}

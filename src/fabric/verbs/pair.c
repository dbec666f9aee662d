// A connection's queue pair: making it, bringing it up, and destroying it.
#include "fabric/verbs/connection.h"

#include "core/map.h"
#include "core/settings.h"

#include <errno.h>
#include <stdlib.h>

enum {
    RETRIES = 6,
    // As `rnr_retry` this means "for ever". As `retry_cnt` it does so only on soft-RoCE.
    MOST_RETRIES = 7,
    PATIENT_TIMEOUT = 22, // 17 s
    MIN_RNR_TIMER = 12,   // 0.64 ms
    PSN_MASK = (1 << 24) - 1,
    PSN_STRIDE = 0x9e3779,
};

static fs_map by_qp;

static uint64_t name_of(size_t rail, uint32_t qp_number) { return rail << 32 | qp_number; }

fs_verbs_connection *fs_verbs_connection_of(size_t rail, uint32_t qp_number) {
    return fs_map_find(&by_qp, name_of(rail, qp_number));
}

// Nothing is sent to a further rail, so it needs no receives.
static int create_qp(fs_verbs_connection *connection, uint32_t inline_bytes) {
    const fs_verbs_device *device = &fs_rails[connection->rail];
    struct ibv_qp_init_attr wish = {.qp_context = connection,
                                    .send_cq = device->completions,
                                    .recv_cq = device->completions,
                                    .cap = {FS_VERBS_DEPTH, 1, 1, 1, inline_bytes},
                                    .qp_type = IBV_QPT_RC};
    if (connection->rail == 0) fs_verbs_plan_receives(&wish);
    while (!(connection->pair->qp = fs_ibv.ibv_create_qp(device->domain, &wish)))
        if (errno != ENOMEM || !fs_registration_cache_give_way())
            return fs_error(MPI_ERR_OTHER, "cannot create a queue pair: %m (see ulimit -l)");
    connection->inline_bytes = inline_bytes;
    return MPI_SUCCESS;
}

// Devices differ in how much they can inline, and refuse to say except by failing. What the first
// queue pair gets holds for all.
static int create_main_qp(fs_verbs_connection *connection) {
    static uint32_t most_inline = FS_VERBS_INLINE_MAX, least_inline = 0;
    for (uint32_t inline_bytes = most_inline;; inline_bytes /= 2) {
        int status = create_qp(connection, inline_bytes);
        if (status == MPI_SUCCESS) most_inline = least_inline = inline_bytes;
        if (inline_bytes == least_inline) return status;
    }
}

static int set_up(fs_verbs_connection *connection) {
    const fs_verbs_port *port = fs_rails[connection->rail].port;
    bool is_main = connection->rail == 0;
    FS_TRY(is_main ? create_main_qp(connection) : create_qp(connection, 0));
    struct ibv_qp *qp = connection->pair->qp;
    fs_map_set(&by_qp, name_of(connection->rail, qp->qp_num), connection);
    unsigned access = IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE |
                      (is_main && fs_verbs_has_atomics() ? IBV_ACCESS_REMOTE_ATOMIC : 0);
    FS_TRY(fs_verbs_modify(qp,
                           (struct ibv_qp_attr){.qp_state = IBV_QPS_INIT,
                                                .qp_access_flags = access,
                                                .pkey_index = port->pkey_index,
                                                .port_num = port->number},
                           IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS));
    return is_main ? fs_verbs_provide_receives(connection->pair, by_qp.count) : MPI_SUCCESS;
}

static void prepare_lone(struct fs_verbs_lone_request *lone, unsigned flags) {
    lone->request = (struct ibv_send_wr){
        .sg_list = &lone->segment, .num_sge = 1, .send_flags = IBV_SEND_SIGNALED | flags};
}

int fs_verbs_pair_create(fs_verbs_connection *connection) {
    fs_verbs_pair *pair = connection->pair = FS_NEW(fs_verbs_pair);
    pair->connection = connection;
    for (struct fs_verbs_request *each = pair->chain; each < pair->chain + FS_VERBS_CHAIN; each++)
        each->request = (struct ibv_send_wr){
            .next = (void *)(each + 1), .sg_list = &each->segment, .num_sge = 1};
    prepare_lone(&pair->lone_write, IBV_SEND_INLINE);
    pair->lone_write.request.opcode = IBV_WR_RDMA_WRITE;
    prepare_lone(&pair->lone_word, 0);
    pair->lone_word.segment = (struct ibv_sge){0, sizeof(uint64_t), fs_verbs_words.key};
    connection->lone_word = &pair->lone_word.request;
    int status = set_up(connection);
    if (status != MPI_SUCCESS) fs_verbs_pair_destroy(connection);
    return status;
}

// Each try waits 4.096 us times 2 to this power. A lost packet stalls its connection for a whole
// try, so the tries take at most the link's limit, and at least half of it. A power of 0 would
// never send a lost packet again, so a link without a limit gets long tries instead.
static uint8_t ack_timeout(uint64_t limit_s) {
    if (limit_s == 0) return PATIENT_TIMEOUT;
    return (uint8_t)FS_MIN(63 - __builtin_clzl(limit_s * 1000000000 / (RETRIES + 1) / 4096), 31);
}

// A queue pair's number may be used again, so each generation starts at other sequence numbers.
int fs_verbs_pair_make_ready(fs_verbs_connection *connection) {
    const fs_verbs_device *device = &fs_rails[connection->rail];
    const fs_verbs_address *peer = &connection->address;
    uint32_t first_psn = connection->generation * PSN_STRIDE & PSN_MASK;
    uint64_t limit_s = (uint64_t)fs_setting_number(FS_SETTING_LINK_TIMEOUT);
    FS_TRY(fs_verbs_modify(connection->pair->qp,
                           (struct ibv_qp_attr){.qp_state = IBV_QPS_RTR,
                                                .path_mtu = FS_MIN(peer->mtu, device->address.mtu),
                                                .rq_psn = first_psn,
                                                .dest_qp_num = connection->peer_qp,
                                                .ah_attr = fs_verbs_path_to(device, peer),
                                                .max_dest_rd_atomic = device->address.max_rd_atomic,
                                                .min_rnr_timer = MIN_RNR_TIMER},
                           IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
                               IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER));
    return fs_verbs_modify(
        connection->pair->qp,
        (struct ibv_qp_attr){.qp_state = IBV_QPS_RTS,
                             .sq_psn = first_psn,
                             .max_rd_atomic = (uint8_t)FS_MIN(
                                 peer->max_rd_atomic, device->port->limits.max_qp_init_rd_atom),
                             .timeout = ack_timeout(limit_s),
                             .retry_cnt = limit_s ? RETRIES : MOST_RETRIES,
                             .rnr_retry = MOST_RETRIES},
        IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT |
            IBV_QP_RNR_RETRY);
}

void fs_verbs_pair_destroy(fs_verbs_connection *connection) {
    fs_verbs_pair *pair = connection->pair;
    if (pair->qp) {
        fs_map_remove(&by_qp, name_of(connection->rail, pair->qp->qp_num));
        if (by_qp.count == 0) fs_map_clear(&by_qp, NULL);
        fs_ibv.ibv_destroy_qp(pair->qp);
    }
    fs_verbs_buffer_destroy(pair->receives.memory);
    fs_verbs_abandon(connection);
    free(pair);
    connection->pair = NULL;
}

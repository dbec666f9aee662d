// Buffers for sends to land in. All connections share them if the device can do that, and their
// number then grows with the connections: a sender that finds none has to pause and try again.
#include "fabric/verbs/connection.h"

#include "core/log.h"

#include <errno.h>
#include <limits.h>
#include <sys/resource.h>

enum {
    SHARED_BLOCK = 64, // buffers
    SHARED_BLOCKS = 16,
    SHARED_FOR_A_PAIR = 4,
    // Without sharing.
    OWN_FOR_A_PAIR = 8,
    MOST_PAIRS = 512,
    ABOUT_A_BUFFER = 17 * 1024,
};

// A buffer's header, which the device leaves alone.
typedef struct {
    _Alignas(FS_CACHE_LINE) const fs_verbs_receives *block;
} buffer;

static struct {
    fs_verbs_receiver *receive; // NULL until somebody listens
    size_t stride;
    struct ibv_srq *srq;
    fs_verbs_receives blocks[SHARED_BLOCKS];
    size_t block_count, most_blocks;
} inbound;

static bool can_share(const fs_verbs_port *port) {
    return port->limits.max_srq > 0 && port->limits.max_srq_wr >= SHARED_BLOCK;
}

// Windows need most of a limit on locked memory.
static size_t buffers_within_limit(void) {
    struct rlimit limit = {RLIM_INFINITY};
    getrlimit(RLIMIT_MEMLOCK, &limit);
    return limit.rlim_cur / 3 / ABOUT_A_BUFFER;
}

int fs_verbs_receives_allow(const fs_verbs_port *port) {
    if (can_share(port)) return INT_MAX;
    size_t pairs = FS_MIN(buffers_within_limit() / OWN_FOR_A_PAIR, MOST_PAIRS);
    return FS_MAX((int)pairs, FS_VERBS_FEWEST_CONNECTIONS);
}

int fs_verbs_most_receives(const fs_verbs_port *port) {
    return can_share(port) ? FS_MIN(SHARED_BLOCKS * SHARED_BLOCK, port->limits.max_srq_wr)
                           : MOST_PAIRS * OWN_FOR_A_PAIR;
}

static void post_buffer(buffer *header) {
    const fs_verbs_receives *block = header->block;
    struct ibv_sge segment = {(uintptr_t)(header + 1), (uint32_t)(inbound.stride - sizeof *header),
                              block->memory->lkey};
    struct ibv_recv_wr *refused,
        request = {FS_VERBS_RECEIVE_ID | (uintptr_t)header, NULL, &segment, 1};
    if ((errno = block->qp ? ibv_post_recv(block->qp, &request, &refused)
                           : ibv_post_srq_recv(inbound.srq, &request, &refused)))
        fs_fatal("cannot post a receive: %m");
}

// A buffer is read only after its completion, which follows all of the data in any case.
static int post_block(fs_verbs_receives *block, size_t count) {
    FS_TRY(fs_verbs_buffer_create(FS_NIC, count * inbound.stride, IBV_ACCESS_RELAXED_ORDERING,
                                  &block->memory));
    for (size_t i = 0; i < count; i++) {
        buffer *header = (buffer *)((char *)block->memory->addr + i * inbound.stride);
        header->block = block;
        post_buffer(header);
    }
    return MPI_SUCCESS;
}

static int add_shared_block(void) {
    FS_TRY(post_block(&inbound.blocks[inbound.block_count], SHARED_BLOCK));
    inbound.block_count++;
    return MPI_SUCCESS;
}

int fs_verbs_listen(size_t bytes, fs_verbs_receiver *receive) {
    inbound.stride = sizeof(buffer) + fs_align_up(bytes, FS_CACHE_LINE);
    inbound.receive = receive;
    if (!inbound.srq) return MPI_SUCCESS;
    inbound.most_blocks =
        FS_MIN((size_t)fs_verbs_most_receives(FS_NIC->port), buffers_within_limit()) / SHARED_BLOCK;
    return add_shared_block();
}

void fs_verbs_plan_receives(struct ibv_qp_init_attr *wish) {
    wish->srq = inbound.srq;
    wish->cap.max_recv_wr = inbound.srq ? 0 : OWN_FOR_A_PAIR;
    wish->cap.max_recv_sge = inbound.srq ? 0 : 1;
}

int fs_verbs_provide_receives(fs_verbs_pair *pair, size_t pairs) {
    if (!inbound.receive) return MPI_SUCCESS;
    if (!inbound.srq) {
        pair->receives.qp = pair->qp;
        return post_block(&pair->receives, OWN_FOR_A_PAIR);
    }
    if (pairs * SHARED_FOR_A_PAIR > inbound.block_count * SHARED_BLOCK &&
        inbound.block_count < inbound.most_blocks && add_shared_block() != MPI_SUCCESS) {
        fs_verbose("verbs", "there will be no more receive buffers: %s", fs_error_cause());
        inbound.most_blocks = inbound.block_count;
    }
    return MPI_SUCCESS;
}

void fs_verbs_take_receive(fs_verbs_connection *connection, const struct ibv_wc *completion) {
    buffer *header = (buffer *)(completion->wr_id & ~FS_VERBS_RECEIVE_ID);
    inbound.receive(connection->peer, (const char *)(header + 1), completion->byte_len);
    post_buffer(header);
    connection->receives++;
}

int fs_verbs_receives_open(void) {
    if (!can_share(FS_NIC->port)) return MPI_SUCCESS;
    struct ibv_srq_init_attr wish = {
        .attr = {.max_wr = (uint32_t)fs_verbs_most_receives(FS_NIC->port), .max_sge = 1}};
    inbound.srq = fs_ibv.ibv_create_srq(FS_NIC->domain, &wish);
    return inbound.srq ? MPI_SUCCESS
                       : fs_error(MPI_ERR_OTHER, "cannot create queues on %s: %m (see ulimit -l)",
                                  FS_NIC->port->device);
}

void fs_verbs_receives_close(void) {
    if (inbound.srq) fs_ibv.ibv_destroy_srq(inbound.srq);
    for (size_t i = 0; i < inbound.block_count; i++)
        fs_verbs_buffer_destroy(inbound.blocks[i].memory);
    inbound = (__typeof__(inbound)){0};
}

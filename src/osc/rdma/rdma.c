// RDMA writes, reads and atomics through libibverbs. A sequence number is the number of a work
// request on the peer's connection, and is complete once a read at or behind it is.
#include "osc/component.h"

#include "core/memcheck.h"
#include "core/wait.h"
#include "datatype/walk.h"
#include "fabric/verbs/verbs.h"

#include <string.h>

enum {
    // Below the first size a copy is cheaper than finding a key; from the second, dearer than
    // making one.
    OWNED_KEY_BYTES = 2 * 1024,
    REGISTER_BYTES = 256 * 1024,
    EAGER_POST_BYTES = 4 * 1024, // worth a doorbell of its own
};

typedef struct {
    fs_verbs_address address;
    uint32_t remote_key;
} packed_key;

// The origin's side of a put or get. Without a registration, it goes through the bounce pool.
typedef struct {
    bool is_put;
    const fs_buffer *buffer;
    const struct ibv_mr *registration;
    struct ibv_mr *temporary; // the same, if it was made for this transfer
    uint32_t remote_key;
} transfer;

static bool is_open;

static void aim(struct ibv_send_wr *request, enum ibv_wr_opcode opcode, uintptr_t address,
                uint32_t key) {
    request->opcode = opcode;
    request->wr.rdma.remote_addr = address;
    request->wr.rdma.rkey = key;
}

// Each of these three moves the start of a block, and returns how much.
static size_t move_inline(fs_osc_link *link, const transfer *job, uintptr_t address,
                          size_t position, size_t bytes) {
    fs_verbs_connection *connection = link->state;
    char *data;
    FS_WAIT_TO_TAKE(fs_verbs_make_room(connection));
    fs_verbs_open_chain(connection);
    aim(fs_verbs_queue_inline(connection, bytes, &data), IBV_WR_RDMA_WRITE, address,
        job->remote_key);
    fs_buffer_pack(job->buffer, position, bytes, data);
    return bytes;
}

static size_t move_bounced(fs_osc_link *link, const transfer *job, uintptr_t address,
                           size_t position, size_t bytes) {
    fs_verbs_connection *connection = link->state;
    bytes = FS_MIN(bytes, FS_MIN(FS_VERBS_BOUNCE_MAX, fs_verbs_max_transfer()));
    FS_WAIT_TO_TAKE(fs_verbs_make_room(connection) && fs_verbs_bounce_available(bytes));
    char *room = fs_verbs_bounce_take(bytes);
    fs_verbs_cleanup cleanup = {room, .position = position, .bytes = bytes,
                                .is_read = !job->is_put};
    if (job->is_put)
        fs_buffer_pack(job->buffer, position, bytes, room);
    else
        cleanup.into = *job->buffer;
    fs_memcheck_define(room, bytes);
    aim(fs_verbs_queue(connection, room, bytes, fs_verbs_bounce_key(), &cleanup),
        job->is_put ? IBV_WR_RDMA_WRITE : IBV_WR_RDMA_READ, address, job->remote_key);
    if (!job->is_put) link->last_local = connection->queued;
    return bytes;
}

static size_t move_in_place(fs_osc_link *link, const transfer *job, uintptr_t address,
                            size_t position, size_t bytes, size_t total) {
    fs_verbs_connection *connection = link->state;
    bytes = FS_MIN(bytes, fs_verbs_max_transfer());
    FS_WAIT_TO_TAKE(fs_verbs_make_room(connection));
    fs_verbs_cleanup cleanup = {.registration = position + bytes == total ? job->temporary : NULL,
                                .is_read = !job->is_put};
    aim(fs_verbs_queue(connection, fs_buffer_start(job->buffer) + position, bytes,
                       job->registration->lkey, &cleanup),
        job->is_put ? IBV_WR_RDMA_WRITE : IBV_WR_RDMA_READ, address, job->remote_key);
    link->last_local = connection->queued;
    return bytes;
}

static void move_block(fs_osc_link *link, const transfer *job, uintptr_t address, size_t position,
                       size_t length, size_t total) {
    fs_verbs_connection *connection = link->state;
    for (size_t moved; length > 0; address += moved, position += moved, length -= moved) {
        if (job->registration)
            moved = move_in_place(link, job, address, position, length, total);
        else if (job->is_put && length <= connection->inline_bytes)
            moved = move_inline(link, job, address, position, length);
        else
            moved = move_bounced(link, job, address, position, length);
        link->last = connection->queued;
        if (moved >= EAGER_POST_BYTES) fs_verbs_post(link->state);
    }
}

// The user's memory may be freed at any time after the transfer, so its registration is not kept.
static void find_registration(transfer *job, size_t bytes) {
    if (bytes < OWNED_KEY_BYTES || !fs_buffer_is_contiguous(job->buffer) || fs_memcheck_is_on)
        return;
    char *start = fs_buffer_start(job->buffer);
    job->registration = fs_verbs_owned_registration(start, bytes);
    if (!job->registration && bytes >= REGISTER_BYTES)
        job->registration = job->temporary =
            fs_verbs_borrow(start, bytes, job->is_put ? 0 : IBV_ACCESS_LOCAL_WRITE);
}

static int issue(fs_osc_link *link, uintptr_t imported, const fs_osc_operation *operation) {
    bool is_put = operation->verb == FS_OSC_PUT;
    size_t total = operation->bytes;
    transfer job = {is_put, is_put ? &operation->origin : &operation->result,
                    .remote_key = (uint32_t)imported};
    find_registration(&job, total);
    if (fs_buffer_is_contiguous(&operation->target)) {
        move_block(link, &job, (uintptr_t)fs_buffer_start(&operation->target), 0, total, total);
        return MPI_SUCCESS;
    }
    for (fs_block_walk walk = {&operation->target, total}; fs_block_walk_next(&walk);)
        move_block(link, &job, walk.address, walk.position, walk.length, total);
    return MPI_SUCCESS;
}

static int issue_atomic(fs_osc_link *link, uintptr_t imported, const fs_osc_atomic *word) {
    fs_verbs_connection *connection = link->state;
    size_t bytes = sizeof(uint64_t);
    FS_WAIT_TO_TAKE(fs_verbs_make_room(connection) && fs_verbs_bounce_available(bytes));
    fs_verbs_cleanup cleanup = {fs_verbs_bounce_take(bytes), .bytes = bytes, .is_read = true};
    if (word->result) cleanup.into = fs_buffer_of_bytes(word->result, bytes);
    struct ibv_send_wr *request =
        fs_verbs_queue(connection, cleanup.bounce, bytes, fs_verbs_bounce_key(), &cleanup);
    bool adds = word->kind == FS_OSC_WORD_ADD;
    request->opcode = adds ? IBV_WR_ATOMIC_FETCH_AND_ADD : IBV_WR_ATOMIC_CMP_AND_SWP;
    request->wr.atomic.remote_addr = word->address;
    request->wr.atomic.compare_add = adds ? word->operand : word->comparand;
    request->wr.atomic.swap = word->operand;
    request->wr.atomic.rkey = (uint32_t)imported;
    link->last = connection->queued;
    if (word->result) link->last_local = link->last;
    return MPI_SUCCESS;
}

static FS_NOINLINE void put_slowly(const void *data, size_t bytes, uintptr_t address,
                                   fs_osc_link *link, uintptr_t imported) {
    fs_buffer origin = fs_buffer_of_bytes(data, bytes);
    move_block(link, &(transfer){true, &origin, .remote_key = (uint32_t)imported}, address, 0,
               bytes, bytes);
}

static void issue_small_put(const void *data, size_t bytes, uintptr_t address, fs_osc_link *link,
                            uintptr_t imported) {
    fs_verbs_connection *connection = link->state;
    if (FS_UNLIKELY(bytes > connection->inline_bytes || !fs_verbs_can_extend_chain(connection))) {
        put_slowly(data, bytes, address, link, imported);
        return;
    }
    char *room;
    aim(fs_verbs_queue_inline(connection, bytes, &room), IBV_WR_RDMA_WRITE, address,
        (uint32_t)imported);
    link->last = connection->queued;
    fs_copy(room, data, bytes);
}

static void flush(fs_osc_link *link, uint64_t sequence) { fs_verbs_confirm(link->state, sequence); }

static bool is_complete(fs_osc_link *link, uint64_t sequence) {
    return ((const fs_verbs_connection *)link->state)->confirmed >= sequence;
}

// A responder takes a connection's requests in order, but may answer a read or an atomic late.
static bool keeps_order(fs_osc_link *link, bool before_message) {
    const fs_verbs_connection *connection = link->state;
    return connection->completed >= connection->last_read &&
           (!before_message || connection->sends > 0);
}

static int expose(void *base, size_t bytes, void **exposure) {
    unsigned access = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ |
                      (fs_verbs_has_atomics() ? IBV_ACCESS_REMOTE_ATOMIC : 0);
    struct ibv_mr *registration;
    FS_TRY(fs_verbs_register(base, bytes, access, &registration));
    *exposure = registration;
    return MPI_SUCCESS;
}

static void withdraw(void *exposure) { fs_verbs_deregister(exposure); }

static void pack_key(void *exposure, fs_osc_key *key) {
    packed_key packed = {*fs_verbs_own_address(), ((const struct ibv_mr *)exposure)->rkey};
    key->bytes = sizeof packed;
    memcpy(key->packed, &packed, sizeof packed);
}

static int import(fs_osc_link *link, const fs_osc_key *key, uintptr_t *imported) {
    packed_key packed;
    memcpy(&packed, key->packed, sizeof packed);
    link->state = fs_verbs_connection_to(link->peer, &packed.address);
    *imported = packed.remote_key;
    return MPI_SUCCESS;
}

static int query(const void *subject) {
    return fs_osc_needs_network(subject, "rdma") ? fs_verbs_priority() : FS_CANNOT_RUN;
}

static int open_rdma(FS_UNUSED const fs_osc_subject *subject) {
    if (!is_open) FS_TRY(fs_verbs_open());
    is_open = true;
    return MPI_SUCCESS;
}

static void close_rdma(void) {
    if (is_open) fs_verbs_close();
    is_open = false;
}

const fs_osc_component fs_osc_rdma = {
    .base = {"rdma", "RDMA on InfiniBand or RoCE, through libibverbs", query},
    // A NIC takes a work request for each block.
    .capabilities = {.crosses_nodes = true,
                     .uses_keys = true,
                     .has_atomics = true,
                     .least_block_bytes = 256},
    .expose = expose,
    .withdraw = withdraw,
    .pack_key = pack_key,
    .import = import,
    .device_has_atomics = fs_verbs_has_atomics,
    .issue_atomic = issue_atomic,
    .issue = issue,
    .issue_small_put = issue_small_put,
    .flush = flush,
    .is_complete = is_complete,
    .keeps_order = keeps_order,
    .open = open_rdma,
    .close = close_rdma,
};

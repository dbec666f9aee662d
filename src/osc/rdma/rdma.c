// RDMA writes, reads and atomics through libibverbs. A sequence number is the number of a work
// request on the peer's connection, and is complete once a read at or behind it is.
//
// An operation that has no company is posted at once. Those that follow it gather, and share a
// doorbell.
#include "osc/component.h"

#include "core/wait.h"
#include "datatype/walk.h"
#include "fabric/verbs/transfer.h"

#include <stdlib.h>

typedef struct {
    fs_verbs_address address;
    fs_verbs_keys keys;
} packed_key;

static bool is_open;

static const fs_verbs_keys *keys_of(uintptr_t imported) { return (const fs_verbs_keys *)imported; }

static void flush(fs_osc_link *link, uint64_t sequence) { fs_verbs_confirm(link->state, sequence); }

static bool is_complete(fs_osc_link *link, uint64_t sequence) {
    return fs_verbs_has_confirmed(link->state, sequence);
}

// A responder takes a connection's requests in order, but may answer a read or an atomic late.
static bool keeps_order(fs_osc_link *link, bool before_message) {
    const fs_verbs_connection *connection = link->state;
    return connection->completed >= connection->last_read &&
           fs_verbs_stripes_have_landed(connection, connection->queued) &&
           (!before_message || connection->sends > 0);
}

// Whether an operation has no company to wait for. The connection may still be busy with messages.
static bool is_alone(fs_osc_link *link) {
    return fs_verbs_is_idle(link->state, 0) || is_complete(link, link->last);
}

// ---- Puts and gets

// Returns 0 if there is no room yet.
static size_t move_some(fs_osc_link *link, const fs_verbs_transfer *transfer, uintptr_t address,
                        size_t position, size_t bytes) {
    size_t moved = fs_verbs_transfer_move(transfer, address, position, bytes);
    if (moved == 0) return 0;
    link->last = transfer->connection->queued;
    if (!transfer->is_write || transfer->registration) link->last_local = link->last;
    return moved;
}

static void move_block(fs_osc_link *link, const fs_verbs_transfer *transfer, uintptr_t address,
                       size_t position, size_t length) {
    for (size_t moved; length > 0; address += moved, position += moved, length -= moved)
        FS_WAIT_UNTIL((moved = move_some(link, transfer, address, position, length)) > 0);
}

static int issue(fs_osc_link *link, uintptr_t imported, const fs_osc_operation *operation) {
    bool is_put = operation->verb == FS_OSC_PUT, posts = is_alone(link);
    fs_verbs_transfer transfer = {link->state, is_put, is_complete(link, link->barrier),
                                  is_put ? &operation->origin : &operation->result,
                                  keys_of(imported)};
    fs_verbs_transfer_begin(&transfer, operation->bytes, 0);
    if (fs_buffer_is_contiguous(&operation->target))
        move_block(link, &transfer, (uintptr_t)fs_buffer_start(&operation->target), 0,
                   operation->bytes);
    else
        for (fs_block_walk walk = {&operation->target, operation->bytes};
             fs_block_walk_next(&walk);)
            move_block(link, &transfer, walk.address, walk.position, walk.length);
    fs_verbs_transfer_end(&transfer);
    if (posts) fs_verbs_post(link->state);
    return MPI_SUCCESS;
}

static FS_NOINLINE void put_slowly(const void *data, size_t bytes, uintptr_t address,
                                   fs_osc_link *link, uintptr_t imported) {
    fs_buffer origin = fs_buffer_of_bytes(data, bytes);
    bool posts = is_alone(link);
    link->issuers++;
    move_block(
        link,
        &(fs_verbs_transfer){link->state, true, .local = &origin, .remote_keys = keys_of(imported)},
        address, 0, bytes);
    link->issuers--;
    if (posts) fs_verbs_post(link->state);
}

// The bytes of one write land in any order. But the first operation after a barrier never comes
// this way, so no write grows across one.
static FS_NOINLINE void put_in_chain(const void *data, size_t bytes, uintptr_t address,
                                     fs_osc_link *link, uintptr_t imported) {
    fs_verbs_connection *connection = link->state;
    uint32_t key = keys_of(imported)->on[0];
    if (FS_UNLIKELY(bytes > connection->inline_bytes || !fs_verbs_can_extend_chain(connection))) {
        put_slowly(data, bytes, address, link, imported);
        return;
    }
    char *room = fs_verbs_grow_last_write(connection, bytes, address, key);
    if (!room)
        fs_verbs_aim(fs_verbs_queue_inline(connection, bytes, &room), IBV_WR_RDMA_WRITE, address,
                     key);
    link->last = connection->queued;
    fs_copy(room, data, bytes);
}

static void issue_small_put(const void *data, size_t bytes, uintptr_t address, fs_osc_link *link,
                            uintptr_t imported) {
    fs_verbs_connection *connection = link->state;
    if (fs_verbs_is_idle(connection, bytes)) {
        link->last = connection->queued + 1;
        fs_verbs_write_alone(data, bytes, address, connection, keys_of(imported)->on[0]);
    } else {
        put_in_chain(data, bytes, address, link, imported);
    }
}

// ---- Atomics

FS_ALWAYS_INLINE void describe_atomic(struct ibv_send_wr *request, const fs_osc_atomic *word,
                                      uint32_t key) {
    if (word->kind == FS_OSC_WORD_READ) {
        fs_verbs_aim(request, IBV_WR_RDMA_READ, word->address, key);
        return;
    }
    bool adds = word->kind == FS_OSC_WORD_ADD;
    request->opcode = adds ? IBV_WR_ATOMIC_FETCH_AND_ADD : IBV_WR_ATOMIC_CMP_AND_SWP;
    request->wr.atomic.remote_addr = word->address;
    request->wr.atomic.compare_add = adds ? word->operand : word->comparand;
    request->wr.atomic.swap = word->operand;
    request->wr.atomic.rkey = key;
}

// For the request that is queued next.
FS_ALWAYS_INLINE void number_atomic(fs_osc_link *link, const fs_osc_atomic *word) {
    link->last = ((const fs_verbs_connection *)link->state)->queued + 1;
    if (word->result) link->last_local = link->last;
}

static FS_NOINLINE void chain_atomic(fs_osc_link *link, uintptr_t imported,
                                     const fs_osc_atomic *word) {
    bool posts = is_alone(link);
    FS_WAIT_TO_TAKE(fs_verbs_make_room(link->state));
    number_atomic(link, word);
    describe_atomic(fs_verbs_queue_word(link->state, word->result), word, keys_of(imported)->on[0]);
    if (posts) fs_verbs_post(link->state);
}

static void issue_atomic(fs_osc_link *link, uintptr_t imported, const fs_osc_atomic *word) {
    fs_verbs_connection *connection = link->state;
    if (!fs_verbs_is_idle(connection, 0)) {
        chain_atomic(link, imported, word);
        return;
    }
    number_atomic(link, word);
    describe_atomic(connection->lone_word, word, keys_of(imported)->on[0]);
    fs_verbs_post_word_alone(connection, word->result);
}

// ---- Memory and keys

static int expose(void *base, size_t bytes, void **exposure) {
    fs_registration *registration;
    FS_TRY(fs_verbs_register(base, bytes, &registration));
    *exposure = registration;
    return MPI_SUCCESS;
}

static void withdraw(void *exposure) { fs_registry_drop(exposure, 0); }

static void pack_key(void *exposure, fs_osc_key *key) {
    packed_key packed = {*fs_verbs_own_address(), fs_verbs_keys_of(exposure)};
    key->bytes = sizeof packed;
    memcpy(key->packed, &packed, sizeof packed);
}

static int import(fs_osc_link *link, const fs_osc_key *key, uintptr_t *imported) {
    packed_key packed;
    memcpy(&packed, key->packed, sizeof packed);
    link->state = fs_verbs_connection_to(link->peer, &packed.address);
    *imported = (uintptr_t)memcpy(FS_NEW(fs_verbs_keys), &packed.keys, sizeof packed.keys);
    return MPI_SUCCESS;
}

static void forget(uintptr_t imported) { free((void *)imported); }

static int query(const void *subject) {
    return fs_osc_needs_network(subject, "rdma") ? fs_verbs_priority() : FS_CANNOT_RUN;
}

static int open_rdma(FS_UNUSED const fs_osc_subject *subject) {
    if (!is_open) FS_TRY(fs_verbs_open());
    is_open = true;
    return MPI_SUCCESS;
}

static void fit_to_device(fs_osc_capabilities *capabilities) {
    capabilities->has_atomics = fs_verbs_has_atomics();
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
    .forget = forget,
    .fit_to_device = fit_to_device,
    .issue_atomic = issue_atomic,
    .issue = issue,
    .issue_small_put = issue_small_put,
    .flush = flush,
    .is_complete = is_complete,
    .keeps_order = keeps_order,
    .open = open_rdma,
    .close = close_rdma,
};

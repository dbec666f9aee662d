// Writes, reads and atomics through libfabric. A link's state is a queue of requests, and a
// sequence number is the number of one of them. A write asks for a completion on delivery, so a
// flush sends nothing of its own.
#include "osc/component.h"

#include "core/wait.h"
#include "datatype/walk.h"
#include "fabric/ofi/rma.h"

#include <stdlib.h>

enum {
    // What a request costs, in bytes that could be packed into a message instead.
    REQUEST_BYTES_ON_NIC = 256,
    REQUEST_BYTES_ON_SOCKET = 8 * 1024,
};

typedef struct {
    fs_ofi_key key;
    fs_ofi_address address;
} packed_key;

static bool is_open;

static fs_ofi_key key_of(uintptr_t imported) { return *(const fs_ofi_key *)imported; }

static void flush(fs_osc_link *link, uint64_t sequence) {
    fs_ofi_queue *queue = link->state;
    if (sequence == queue->issued) fs_ofi_queue_push(queue);
}

static bool is_complete(fs_osc_link *link, uint64_t sequence) {
    return fs_ofi_queue_has_reached(link->state, sequence);
}

static bool keeps_order(fs_osc_link *link, bool before_message) {
    const fs_ofi_queue *queue = link->state;
    return fs_ofi_provider.orders_writes && fs_ofi_queue_keeps_order(queue) &&
           (!before_message || queue->peer->takes_messages);
}

// ---- Puts and gets

static fs_ofi_transfer transfer_for(const fs_osc_link *link, fs_ofi_verb verb,
                                    const fs_buffer *local, uintptr_t imported) {
    fs_ofi_queue *queue = link->state;
    return (fs_ofi_transfer){queue, verb, local, key_of(imported),
                             .skips_delivery = link->ends_with_message && verb == FS_OFI_WRITE &&
                                               fs_ofi_provider.orders_writes &&
                                               queue->peer->takes_messages};
}

// Returns 0 if there is no room yet.
static size_t move_some(fs_osc_link *link, const fs_ofi_transfer *transfer, uintptr_t address,
                        size_t position, size_t bytes) {
    size_t moved = fs_ofi_transfer_move(transfer, address, position, bytes);
    if (moved == 0) return 0;
    link->last = transfer->queue->issued;
    if (transfer->verb == FS_OFI_READ || transfer->is_in_place) link->last_local = link->last;
    return moved;
}

static void move_block(fs_osc_link *link, const fs_ofi_transfer *transfer, uintptr_t address,
                       size_t position, size_t length) {
    for (size_t moved; length > 0; address += moved, position += moved, length -= moved)
        FS_WAIT_UNTIL((moved = move_some(link, transfer, address, position, length)) > 0);
}

static int issue(fs_osc_link *link, uintptr_t imported, const fs_osc_operation *operation) {
    fs_ofi_transfer transfer = operation->verb == FS_OSC_PUT
                                   ? transfer_for(link, FS_OFI_WRITE, &operation->origin, imported)
                                   : transfer_for(link, FS_OFI_READ, &operation->result, imported);
    fs_ofi_transfer_begin(&transfer, operation->bytes, true);
    for (fs_block_walk walk = {&operation->target, operation->bytes}; fs_block_walk_next(&walk);)
        move_block(link, &transfer, walk.address, walk.position, walk.length);
    fs_ofi_transfer_end(&transfer);
    return MPI_SUCCESS;
}

static void issue_small_put(const void *data, size_t bytes, uintptr_t address, fs_osc_link *link,
                            uintptr_t imported) {
    fs_buffer origin = fs_buffer_of_bytes(data, bytes);
    fs_ofi_transfer transfer = transfer_for(link, FS_OFI_WRITE, &origin, imported);
    link->issuers++;
    move_block(link, &transfer, address, 0, bytes);
    link->issuers--;
    fs_ofi_transfer_end(&transfer);
}

// ---- Atomics

static bool has_atomic_for(uint8_t type, fs_op op) {
    return fs_ofi_find_atomic(type, op, &(fs_ofi_atomic_kind){0});
}

static fs_ofi_atomic_kind kind_of(const fs_osc_atomic *word) {
    fs_ofi_atomic_kind kind = {FI_UINT64};
    switch (word->kind) {
    case FS_OSC_WORD_ADD: kind.op = FI_SUM; break;
    case FS_OSC_WORD_COMPARE_SWAP: kind.op = FI_CSWAP; break;
    case FS_OSC_WORD_READ: kind.op = FI_ATOMIC_READ; break;
    case FS_OSC_WORD_OTHER: fs_ofi_find_atomic(word->other.type, word->other.op, &kind); break;
    }
    return kind;
}

static bool try_atomic(fs_osc_link *link, fs_ofi_key key, const fs_osc_atomic *word) {
    fs_ofi_queue *queue = link->state;
    fs_ofi_atomic_words operands = {.operand = word->operand, .comparand = word->comparand};
    if (!fs_ofi_try_atomic(queue, kind_of(word), word->address, key, operands, word->result))
        return false;
    link->last = queue->issued;
    if (word->result) link->last_local = link->last;
    return true;
}

static void issue_atomic(fs_osc_link *link, uintptr_t imported, const fs_osc_atomic *word) {
    fs_ofi_key key = key_of(imported);
    FS_WAIT_UNTIL(try_atomic(link, key, word));
}

// ---- Memory and keys

static int expose(void *base, size_t bytes, void **exposure) {
    fs_registration *region;
    FS_TRY(fs_ofi_register(base, bytes, FS_ACCESS_WINDOW, &region));
    *exposure = region;
    return MPI_SUCCESS;
}

static void withdraw(void *exposure) { fs_registry_drop(exposure, 0); }

static void pack_key(void *exposure, fs_osc_key *key) {
    packed_key packed = {fs_ofi_key_of(exposure), fs_ofi.address};
    key->bytes = (uint32_t)(offsetof(packed_key, address) + fs_ofi_address_bytes(&packed.address));
    memcpy(key->packed, &packed, key->bytes);
}

static int import(fs_osc_link *link, const fs_osc_key *key, uintptr_t *imported) {
    packed_key packed = {0};
    memcpy(&packed, key->packed, FS_MIN(key->bytes, sizeof packed));
    fs_ofi_peer *peer;
    FS_TRY(fs_ofi_add_peer(link->peer, &packed.address, &peer));
    if (!link->state) fs_ofi_queue_init(link->state = FS_NEW(fs_ofi_queue), peer);
    *imported = (uintptr_t)memcpy(FS_NEW(fs_ofi_key), &packed.key, sizeof packed.key);
    return MPI_SUCCESS;
}

static void forget(uintptr_t imported) { free((void *)imported); }

static void close_link(fs_osc_link *link) { free(link->state); }

// ---- The component

static int query(const void *subject) {
    return fs_osc_needs_network(subject, "ofi") ? fs_ofi_priority(subject) : FS_CANNOT_RUN;
}

static int open_ofi(FS_UNUSED const fs_osc_subject *subject) {
    if (!is_open) FS_TRY(fs_ofi_open());
    is_open = true;
    return MPI_SUCCESS;
}

static void fit_to_device(fs_osc_capabilities *capabilities) {
    capabilities->has_atomics = fs_ofi_has_basic_atomics();
    capabilities->needs_target_cpu = fs_ofi_provider.uses_sockets;
    if (fs_ofi_provider.uses_sockets) capabilities->least_block_bytes = REQUEST_BYTES_ON_SOCKET;
}

static void close_ofi(void) {
    if (is_open) fs_ofi_close();
    is_open = false;
}

const fs_osc_component fs_osc_ofi = {
    .base = {"ofi", "RMA through libfabric", query},
    .capabilities = {.crosses_nodes = true,
                     .uses_keys = true,
                     .has_atomics = true,
                     .least_block_bytes = REQUEST_BYTES_ON_NIC},
    .expose = expose,
    .withdraw = withdraw,
    .pack_key = pack_key,
    .import = import,
    .forget = forget,
    .fit_to_device = fit_to_device,
    .issue_atomic = issue_atomic,
    .has_atomic_for = has_atomic_for,
    .issue = issue,
    .issue_small_put = issue_small_put,
    .flush = flush,
    .is_complete = is_complete,
    .keeps_order = keeps_order,
    .open = open_ofi,
    .close_link = close_link,
    .close = close_ofi,
};

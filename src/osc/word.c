// Word mode: a target that asks for a fine accumulate granularity gets hardware atomics, element by
// element. Which mechanism an element gets depends only on its target, its type and its address.
#include "osc/fast.h"

#include "osc/watch.h"

static bool is_word(uintptr_t address, size_t bytes) {
    return bytes <= 8 && (bytes & (bytes - 1)) == 0 && (address & (bytes - 1)) == 0;
}

// The element that `op` makes of `old`, in the low bytes of a little-endian word.
static uint64_t combined(uint8_t type, fs_op op, uint64_t old, const void *origin) {
    fs_kernel_for(op, type)(&old, origin, 1);
    return old;
}

static bool is_addition(uint8_t type, fs_op op) {
    return op == FS_OP_SUM && fs_integer_sizes[type] > 0;
}

// Sequentially consistent, like the lock that other elements take.
#define APPLY_TO(bits)                                                                             \
    static uint64_t apply_##bits(_Atomic uint##bits##_t *word, uint8_t type, fs_op op,             \
                                 uint64_t operand, const uint64_t *comparand) {                    \
        if (is_addition(type, op)) return atomic_fetch_add(word, (uint##bits##_t)operand);         \
        uint##bits##_t old = atomic_load(word);                                                    \
        while (op != FS_OP_NO_OP && (!comparand || old == *comparand) &&                           \
               !atomic_compare_exchange_weak(word, &old,                                           \
                                             (uint##bits##_t)combined(type, op, old, &operand))) { \
        }                                                                                          \
        return old;                                                                                \
    }
APPLY_TO(8)
APPLY_TO(16)
APPLY_TO(32)
APPLY_TO(64)

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "small elements are a word's first bytes");

static void apply_by_cpu(void *word, uint8_t type, fs_op op, const void *origin,
                         const void *comparand, void *result) {
    size_t bytes = fs_dense_sizes[type];
    uint64_t operand = 0, expected = 0, old;
    if (op != FS_OP_NO_OP) fs_copy(&operand, origin, bytes);
    if (comparand) fs_copy(&expected, comparand, bytes);
    const uint64_t *condition = comparand ? &expected : NULL;
    switch (bytes) {
    case 1: old = apply_8(word, type, op, operand, condition); break;
    case 2: old = apply_16(word, type, op, operand, condition); break;
    case 4: old = apply_32(word, type, op, operand, condition); break;
    default: old = apply_64(word, type, op, operand, condition); break;
    }
    if (result) fs_copy(result, &old, bytes);
}

bool fs_osc_try_word(const fs_osc_target *target, ptrdiff_t displacement, uint8_t type, fs_op op,
                     const void *origin, const void *comparand, void *result) {
    size_t bytes = fs_dense_sizes[type], offset;
    if (!fs_osc_fits(target, &target->open_bytes, displacement, bytes, &offset) ||
        !target->has_words || !is_word(target->address + offset, bytes))
        return false;
    apply_by_cpu((void *)(target->base + offset), type, op, origin, comparand, result);
    return true;
}

// One element of an operation.
typedef struct {
    fs_osc_peer *peer;
    const fs_osc_operation *operation;
    fs_datatype *type;
    uintptr_t address;
    uint64_t operands[2]; // as the operation's origin holds them
    uint64_t old;
} element;

// A NIC may reorder atomics, so each waits for those before it, unless nobody could tell: additions
// that fetch nothing commute. (A fenced work request would do too, but soft-RoCE can lose one.)
static int by_nic(element *next, fs_osc_atomic atomic) {
    fs_osc_peer *peer = next->peer;
    if (peer->is_ordered) fs_osc_order_await(peer, FS_LINK_NETWORK);
    bool commutes = atomic.kind == FS_OSC_WORD_ADD && !atomic.result;
    if (!commutes || !peer->last_atomic_commutes) fs_osc_link_drain(peer, FS_LINK_NETWORK);
    peer->last_atomic_commutes = commutes;
    atomic.address = next->address;
    FS_TRY(peer->win->component->atomic(&peer->links[FS_LINK_NETWORK], peer->memory.imported,
                                        &atomic));
    fs_osc_peer_mark_dirty(peer);
    if (atomic.result == &next->old) fs_osc_link_drain(peer, FS_LINK_NETWORK);
    return MPI_SUCCESS;
}

// Additions, reads and compare-and-swaps are one atomic each, and are not waited for if the result
// can land in place. Any other op is a loop of compare-and-swaps.
static int apply_by_nic(element *next, void *result) {
    fs_op op = next->operation->op;
    uint8_t type = next->type->index;
    if (next->operation->verb == FS_OSC_COMPARE_SWAP)
        return by_nic(next, (fs_osc_atomic){FS_OSC_WORD_COMPARE_SWAP, 0, next->operands[0],
                                            next->operands[1], result});
    if (op == FS_OP_NO_OP || is_addition(type, op))
        return by_nic(next, (fs_osc_atomic){FS_OSC_WORD_ADD, 0, next->operands[0], 0, result});
    for (uint64_t guess = 0;; guess = next->old) {
        uint64_t value = combined(type, op, guess, next->operands);
        FS_TRY(
            by_nic(next, (fs_osc_atomic){FS_OSC_WORD_COMPARE_SWAP, 0, value, guess, &next->old}));
        if (next->old == guess) break;
    }
    if (result) memmove(result, &next->old, sizeof next->old);
    return MPI_SUCCESS;
}

// The lock's route and the NIC's are not in order with each other, so one drains before the other.
static int route_in_order(fs_osc_peer *peer, fs_span touched, const fs_osc_operation *operation) {
    fs_osc_link_drain(peer, FS_LINK_NETWORK);
    return fs_osc_route(peer, &peer->memory, touched, operation);
}

static int apply_misaligned(element *next) {
    fs_osc_operation single = *next->operation;
    single.bytes = next->type->size;
    single.origin = fs_buffer_of_bytes(next->operands, sizeof next->operands);
    single.result = fs_buffer_of_bytes(&next->old, sizeof next->old);
    single.target = (fs_buffer){next->address, 1, next->type};
    FS_TRY(route_in_order(next->peer, (fs_span){next->address, next->address + single.bytes},
                          &single));
    return fs_osc_peer_drain(next->peer, FS_COMPLETE_REMOTELY);
}

static int apply_element(fs_osc_peer *peer, const fs_osc_operation *operation, size_t position) {
    element next = {peer, operation, operation->target.type->basic};
    size_t bytes = next.type->size;
    fs_stretch blocks;
    fs_osc_step step = fs_osc_step_cut(operation, position, bytes, NULL, &blocks);
    next.address = step.address;
    size_t outbound = fs_osc_step_outbound(&step);
    if (outbound) fs_buffer_pack(&operation->origin, position, outbound, next.operands);

    bool fetches = fs_osc_step_inbound(&step) > 0;
    if (!is_word(next.address, bytes)) {
        FS_TRY(apply_misaligned(&next));
    } else if (peer->win->component == &fs_osc_sm) {
        const char *comparand =
            operation->verb == FS_OSC_COMPARE_SWAP ? (char *)next.operands + bytes : NULL;
        apply_by_cpu((void *)(next.address + peer->memory.shift), next.type->index, operation->op,
                     next.operands, comparand, &next.old);
    } else if (fetches && fs_buffer_is_contiguous(&operation->result)) {
        return apply_by_nic(&next, fs_buffer_start(&operation->result) + position);
    } else {
        FS_TRY(apply_by_nic(&next, fetches ? &next.old : NULL));
    }
    if (fetches) fs_buffer_unpack(&operation->result, position, bytes, &next.old);
    return MPI_SUCCESS;
}

bool fs_osc_takes_nic_atomics(const fs_osc_peer *peer, const fs_osc_operation *operation) {
    return peer->card.word_mode && fs_osc_verb_is_atomic(operation->verb) &&
           peer->win->component != &fs_osc_sm &&
           fs_dense_sizes[operation->target.type->basic->index] == 8;
}

int fs_osc_issue_words(fs_osc_peer *peer, fs_span touched, const fs_osc_operation *operation) {
    size_t bytes = fs_dense_sizes[operation->target.type->basic->index];
    bool by_cpu = peer->win->component == &fs_osc_sm;
    if (by_cpu ? bytes == 0 || !is_word(0, bytes) : !fs_osc_takes_nic_atomics(peer, operation))
        return route_in_order(peer, touched, operation);
    if (!by_cpu) {
        FS_TRY(fs_osc_peer_describe(peer));
        fs_osc_link_drain(peer, FS_LINK_NODE);
        fs_osc_link_drain(peer, FS_LINK_MESSAGES);
    }
    for (size_t position = 0; position < operation->bytes; position += bytes)
        FS_TRY(apply_element(peer, operation, position));
    return MPI_SUCCESS;
}

#include "osc/access/word.h"

#include "osc/access/fast.h"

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
    size_t bytes = fs_dense_sizes[type];
    char *word;
    if (!fs_osc_find_mapped(target, displacement, bytes, &word) || !target->has_words ||
        !fs_is_aligned_word((uintptr_t)word, bytes))
        return false;
    apply_by_cpu(word, type, op, origin, comparand, result);
    return true;
}

// The operand of one element, and in a compare-and-swap the comparand directly behind it.
static void take_operands(const fs_osc_operation *operation, size_t position, uint64_t out[2]) {
    size_t size = operation->target.type->basic->size;
    if (fs_osc_sends(operation->verb, operation->op))
        fs_buffer_pack(&operation->origin, position,
                       operation->verb == FS_OSC_COMPARE_SWAP ? 2 * size : size, out);
}

void fs_osc_apply_word_by_cpu(const fs_osc_peer *peer, const fs_osc_operation *operation,
                              size_t position, uintptr_t address) {
    const fs_datatype *type = operation->target.type->basic;
    uint64_t operands[2] = {0}, old;
    take_operands(operation, position, operands);
    apply_by_cpu((void *)(address + peer->memory.whole.shift), type->index, operation->op, operands,
                 operation->verb == FS_OSC_COMPARE_SWAP ? (char *)operands + type->size : NULL,
                 &old);
    if (fs_osc_fetches(operation->verb))
        fs_buffer_unpack(&operation->result, position, type->size, &old);
}

// A NIC may reorder atomics, so each waits for those before it, unless nobody could tell: additions
// that fetch nothing commute. (A fenced work request would do too, but soft-RoCE can lose one.)
static int issue_in_order(fs_osc_peer *peer, const fs_osc_atomic *atomic) {
    fs_osc_link *link = fs_peer_link(peer, FS_ROUTE_NETWORK);
    bool commutes = atomic->kind == FS_OSC_WORD_ADD && !atomic->result;
    FS_TRY(fs_peer_await_barrier(peer, FS_ROUTE_NETWORK));
    if (!commutes || !peer->access.last_atomic_commutes) FS_TRY(fs_link_complete(link));
    peer->access.last_atomic_commutes = commutes;
    FS_TRY(link->component->issue_atomic(link, peer->memory.whole.imported, atomic));
    fs_endpoint_mark_dirty(&peer->endpoints.main);
    return MPI_SUCCESS;
}

static int issue_and_wait(fs_osc_peer *peer, fs_osc_atomic atomic, uint64_t *old) {
    atomic.result = old;
    FS_TRY(issue_in_order(peer, &atomic));
    return fs_link_complete(fs_peer_link(peer, FS_ROUTE_NETWORK));
}

static int swap_until_unchanged(fs_osc_peer *peer, uintptr_t address, uint8_t type, fs_op op,
                                uint64_t operand, uint64_t *old) {
    for (uint64_t guess = 0;; guess = *old) {
        uint64_t value = combined(type, op, guess, &operand);
        FS_TRY(issue_and_wait(
            peer, (fs_osc_atomic){FS_OSC_WORD_COMPARE_SWAP, address, value, guess}, old));
        if (*old == guess) return MPI_SUCCESS;
    }
}

// Additions, reads and compare-and-swaps are one atomic each, and are not waited for if the result
// can land in place. Any other op is a loop of compare-and-swaps.
int fs_osc_issue_word_by_nic(fs_osc_peer *peer, const fs_osc_operation *operation, size_t position,
                             uintptr_t address) {
    uint8_t type = operation->target.type->basic->index;
    bool swaps = operation->verb == FS_OSC_COMPARE_SWAP, fetches = fs_osc_fetches(operation->verb);
    uint64_t operands[2] = {0}, old = 0;
    take_operands(operation, position, operands);
    fs_osc_atomic atomic = {swaps ? FS_OSC_WORD_COMPARE_SWAP : FS_OSC_WORD_ADD, address,
                            operands[0], operands[1]};
    if (!swaps && operation->op != FS_OP_NO_OP && !is_addition(type, operation->op)) {
        FS_TRY(swap_until_unchanged(peer, address, type, operation->op, operands[0], &old));
    } else if (fetches && !fs_buffer_is_contiguous(&operation->result)) {
        FS_TRY(issue_and_wait(peer, atomic, &old));
    } else {
        if (fetches) atomic.result = fs_buffer_start(&operation->result) + position;
        return issue_in_order(peer, &atomic);
    }
    if (fetches) fs_buffer_unpack(&operation->result, position, sizeof old, &old);
    return MPI_SUCCESS;
}

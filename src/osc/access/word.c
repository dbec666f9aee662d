#include "osc/access/word.h"

#include "osc/access/fast.h"

// Sequentially consistent, like the lock that other elements take.
#define APPLY_TO(bits)                                                                             \
    static uint64_t apply_##bits(_Atomic uint##bits##_t *word, uint8_t type, fs_op op,             \
                                 uint64_t operand, const uint64_t *comparand) {                    \
        if (fs_word_op_is_addition(type, op))                                                      \
            return atomic_fetch_add(word, (uint##bits##_t)operand);                                \
        uint##bits##_t old = atomic_load(word);                                                    \
        while (op != FS_OP_NO_OP && (!comparand || old == *comparand) &&                           \
               !atomic_compare_exchange_weak(                                                      \
                   word, &old, (uint##bits##_t)fs_word_combine(type, op, old, operand))) {         \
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

void fs_osc_apply_word_by_cpu(const fs_osc_peer *peer, const fs_osc_operation *operation,
                              size_t position, uintptr_t address) {
    const fs_datatype *type = operation->target.type->basic;
    uint64_t operands[2] = {0}, old;
    fs_word_take_operands(operation, position, operands);
    apply_by_cpu((void *)(address + peer->memory.whole.shift), type->index, operation->op, operands,
                 operation->verb == FS_OSC_COMPARE_SWAP ? (char *)operands + type->size : NULL,
                 &old);
    if (fs_osc_fetches(operation->verb))
        fs_buffer_unpack(&operation->result, position, type->size, &old);
}

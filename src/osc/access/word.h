// Word mode: a target that asks for a fine accumulate granularity gets hardware atomics, element by
// element. Which mechanism an element gets depends only on its target, its type and its address.
#ifndef FS_OSC_ACCESS_WORD_H
#define FS_OSC_ACCESS_WORD_H

#include "osc/state.h"

static inline bool fs_is_aligned_word(uintptr_t address, size_t bytes) {
    return bytes - 1 < 8 && (bytes & (bytes - 1)) == 0 && (address & (bytes - 1)) == 0;
}

static inline bool fs_word_op_is_addition(uint8_t type, fs_op op) {
    return op == FS_OP_SUM && fs_integer_sizes[type] > 0;
}

// The element that `op` makes of `old`, in the low bytes of a little-endian word.
static inline uint64_t fs_word_combine(uint8_t type, fs_op op, uint64_t old, uint64_t operand) {
    fs_kernel_for(op, type)(&old, &operand, 1);
    return old;
}

// The operand of one element, and in a compare-and-swap the comparand directly behind it.
static inline void fs_word_take_operands(const fs_osc_operation *operation, size_t position,
                                         uint64_t out[2]) {
    size_t size = operation->target.type->basic->size;
    if (fs_osc_sends(operation->verb, operation->op))
        fs_buffer_pack(&operation->origin, position,
                       operation->verb == FS_OSC_COMPARE_SWAP ? 2 * size : size, out);
}

// The fast path, for one element. `comparand` and `result` may be NULL.
bool fs_osc_try_word(const fs_osc_target *target, ptrdiff_t displacement, uint8_t type, fs_op op,
                     const void *origin, const void *comparand, void *result);

// Under the engine lock: applies the element at `position` of an operation to an aligned word.
void fs_osc_apply_word_by_cpu(const fs_osc_peer *peer, const fs_osc_operation *operation,
                              size_t position, uintptr_t address);

#endif

// Word mode: a target that asks for a fine accumulate granularity gets hardware atomics, element by
// element. Which mechanism an element gets depends only on its target, its type and its address.
#ifndef FS_OSC_ACCESS_WORD_H
#define FS_OSC_ACCESS_WORD_H

#include "osc/state.h"

static inline bool fs_is_aligned_word(uintptr_t address, size_t bytes) {
    return bytes - 1 < 8 && (bytes & (bytes - 1)) == 0 && (address & (bytes - 1)) == 0;
}

// The fast path, for one element. `comparand` and `result` may be NULL.
bool fs_osc_try_word(const fs_osc_target *target, ptrdiff_t displacement, uint8_t type, fs_op op,
                     const void *origin, const void *comparand, void *result);

// Under the engine lock: applies the element at `position` of an operation to an aligned word, by
// this CPU or by the NIC.
void fs_osc_apply_word_by_cpu(const fs_osc_peer *peer, const fs_osc_operation *operation,
                              size_t position, uintptr_t address);
int fs_osc_issue_word_by_nic(fs_osc_peer *peer, const fs_osc_operation *operation, size_t position,
                             uintptr_t address);

#endif

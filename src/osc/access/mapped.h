// Operations on memory that is mapped here. They are complete on return, but for a fence.
#ifndef FS_OSC_ACCESS_MAPPED_H
#define FS_OSC_ACCESS_MAPPED_H

#include "core/fence.h"
#include "osc/state.h"

// The two share one address in the fast path of a flush.
extern FS_INTERNAL _Thread_local struct fs_osc_thread_state {
    bool has_stored; // to mapped memory, since this thread's last fence
    int spin_credit; // see fs_osc_spin_is_due
} fs_osc_thread;

// Completes such operations: makes their stores visible before anything that this thread does next.
// Returns whether this thread has made any.
//
// On x86 only a store followed by a load needs an instruction. Another thread's stores need none
// there, since they became visible before whatever told this thread of them. Other processors may
// pass on that news early, so they always fence.
FS_ALWAYS_INLINE bool fs_osc_complete_mapped(void) {
    bool has_stored = fs_osc_thread.has_stored;
#ifdef __x86_64__
    if (!has_stored) {
        atomic_thread_fence(memory_order_acq_rel);
        return false;
    }
#endif
    fs_osc_thread.has_stored = false;
    fs_fence();
    return has_stored;
}

// `owner` is a node index.
void fs_osc_accumulate_mapped(int owner, uintptr_t shift, const fs_osc_operation *operation);

// Adding `shift` to the target's addresses gives ours. The caller holds no lock.
FS_ALWAYS_INLINE void fs_osc_apply_unlocked(const fs_osc_peer *peer, uintptr_t shift,
                                            const fs_osc_operation *operation) {
    if (fs_osc_verb_is_atomic(operation->verb))
        fs_osc_accumulate_mapped(peer->node_index, shift, operation);
    else
        fs_osc_copy_mapped(operation, shift, operation->bytes);
    fs_osc_thread.has_stored |= fs_osc_sends(operation->verb, operation->op);
}

// The same for a caller that may hold the engine lock, which is given up meanwhile.
void fs_osc_apply_mapped(const fs_osc_peer *peer, uintptr_t shift,
                         const fs_osc_operation *operation);

#endif

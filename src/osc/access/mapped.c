// An accumulate goes in fragments, each of which holds the accumulate lock.
#include "osc/access/mapped.h"

#include "core/wait.h"

// Packed data is kept within the first-level cache. The scratch space holds it in both directions.
enum { PACKED_BYTES = FS_CONTEXT_SCRATCH_BYTES / 2 };

_Thread_local struct fs_osc_thread_state fs_osc_thread;

// Each of these takes a fragment and moves *position on, unless the lock is taken.
typedef bool applier(const fs_reach *reach, const fs_osc_operation *operation, size_t *position);

// Where a local buffer's bytes from `position` lie, or NULL if they have to be packed.
static void *in_place(const fs_buffer *buffer, size_t position) {
    return fs_buffer_is_contiguous(buffer) ? fs_buffer_start(buffer) + position : NULL;
}

static bool try_packed_fragment(const fs_reach *reach, const fs_osc_operation *operation,
                                size_t *position) {
    char *packed_outbound = reach->scratch, *packed_inbound = reach->scratch + PACKED_BYTES;
    bool fetches = fs_osc_fetches(operation->verb);
    void *outbound = in_place(&operation->origin, *position);
    void *inbound = fetches ? in_place(&operation->result, *position) : NULL;
    size_t limit = fetches || !outbound ? PACKED_BYTES : FS_FRAGMENT_BYTES;
    fs_stretch blocks;
    fs_fragment fragment = fs_fragment_cut(operation, *position, limit, NULL, &blocks);
    size_t outbound_bytes = fs_fragment_outbound(&fragment);
    // A small operand is copied, as it may share its buffer with the result.
    if (!outbound || (fetches && outbound_bytes <= FS_CACHE_LINE))
        fs_buffer_pack(&operation->origin, *position, outbound_bytes, outbound = packed_outbound);
    if (!fs_fragment_apply(&fragment, &blocks, outbound, inbound ? inbound : packed_inbound, reach))
        return false;
    if (fetches && !inbound)
        fs_buffer_unpack(&operation->result, *position, fragment.bytes, packed_inbound);
    *position += fragment.bytes;
    return true;
}

static bool try_unpacked_fragment(const fs_reach *reach, const fs_osc_operation *operation,
                                  size_t *position) {
    bool sends = fs_osc_sends(operation->verb, operation->op),
         fetches = fs_osc_fetches(operation->verb);
    fs_stretch blocks;
    fs_fragment fragment = fs_fragment_cut(operation, *position, FS_FRAGMENT_BYTES, NULL, &blocks);
    fs_stripes stripes = fs_fragment_stripes(&fragment, &blocks, reach->owner);
    if (!fs_stripes_try(stripes)) return false;
    fs_buffer target = fs_osc_mapped_target(operation, reach->shift);
    if (fetches) fs_buffer_copy(&operation->result, &target, *position, fragment.bytes);
    if (fragment.op == FS_OP_REPLACE)
        fs_buffer_copy(&target, &operation->origin, *position, fragment.bytes);
    else if (sends)
        fs_buffer_reduce(&target, &operation->origin, *position, fragment.bytes, fragment.op);
    fs_stripes_unlock(stripes);
    *position += fragment.bytes;
    return true;
}

// Packing is only for the sake of a kernel that would otherwise get short blocks. A lone contiguous
// operand is packed already.
static applier *applier_for(const fs_osc_operation *operation) {
    enum { LONG_BLOCK_BYTES = 4 * FS_CACHE_LINE };
    if (operation->op == FS_OP_NO_OP) return try_unpacked_fragment;
    if (operation->bytes <= FS_CACHE_LINE) return try_packed_fragment;
    if (operation->op == FS_OP_REPLACE) return try_unpacked_fragment;
    if (!fs_osc_fetches(operation->verb) && fs_buffer_is_contiguous(&operation->origin))
        return try_packed_fragment;
    return operation->target.type->basic->is_block &&
                   fs_buffers_block_bytes(&operation->origin, &operation->target) >=
                       LONG_BLOCK_BYTES
               ? try_unpacked_fragment
               : try_packed_fragment;
}

// The context is left after each fragment, so that a long accumulate holds up no other thread.
void fs_osc_accumulate_mapped(int owner, uintptr_t shift, const fs_osc_operation *operation) {
    fs_context *context = fs_context_of_caller();
    const fs_reach reach = {owner, .shift = shift, .scratch = context->scratch};
    applier *try_fragment = applier_for(operation);
    for (size_t position = 0; position < operation->bytes;) {
        fs_context_enter(context);
        FS_POLL_UNTIL(try_fragment(&reach, operation, &position));
        fs_context_leave();
    }
}

void fs_osc_apply_mapped(const fs_osc_peer *peer, uintptr_t shift,
                         const fs_osc_operation *operation) {
    fs_suspension lock = fs_context_suspend();
    fs_osc_apply_unlocked(peer, shift, operation);
    fs_context_resume(lock);
}

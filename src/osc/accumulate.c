// An accumulate on mapped memory, in steps that each hold the accumulate lock.
#include "osc/window.h"

#include "core/wait.h"

// Packed data is kept within the first-level cache.
enum { CACHED_STEP_BYTES = 16 * 1024 };

// Each of these takes a step and moves *position on, unless the lock is taken.
typedef bool stepper(const fs_osc_reach *reach, const fs_osc_operation *operation,
                     size_t *position);

// Where a local buffer's bytes from `position` lie, or NULL if they have to be packed.
static void *in_place(const fs_buffer *buffer, size_t position) {
    return fs_buffer_is_contiguous(buffer) ? fs_buffer_start(buffer) + position : NULL;
}

// Other threads use the buffers during a wait.
static bool try_packed_step(const fs_osc_reach *reach, const fs_osc_operation *operation,
                            size_t *position) {
    static _Alignas(FS_CACHE_LINE) char packed_outbound[CACHED_STEP_BYTES],
        packed_inbound[CACHED_STEP_BYTES];
    bool fetches = fs_osc_fetches(operation->verb);
    void *outbound = in_place(&operation->origin, *position);
    void *inbound = fetches ? in_place(&operation->result, *position) : NULL;
    size_t limit = fetches || !outbound ? CACHED_STEP_BYTES : FS_OSC_STEP_BYTES;
    fs_stretch blocks;
    fs_osc_step step = fs_osc_step_cut(operation, *position, limit, NULL, &blocks);
    size_t outbound_bytes = fs_osc_step_outbound(&step);
    // A small operand is copied, as it may share its buffer with the result.
    if (!outbound || (fetches && outbound_bytes <= FS_CACHE_LINE))
        fs_buffer_pack(&operation->origin, *position, outbound_bytes, outbound = packed_outbound);
    if (!fs_osc_step_apply(&step, &blocks, outbound, inbound ? inbound : packed_inbound, reach))
        return false;
    if (fetches && !inbound)
        fs_buffer_unpack(&operation->result, *position, step.bytes, packed_inbound);
    *position += step.bytes;
    return true;
}

static bool try_unpacked_step(const fs_osc_reach *reach, const fs_osc_operation *operation,
                              size_t *position) {
    bool sends = fs_osc_sends(operation->verb, operation->op),
         fetches = fs_osc_fetches(operation->verb);
    fs_stretch blocks;
    fs_osc_step step = fs_osc_step_cut(operation, *position, FS_OSC_STEP_BYTES, NULL, &blocks);
    fs_stripes stripes = fs_osc_step_stripes(&step, &blocks, reach->owner);
    if (!fs_stripes_try(stripes)) return false;
    fs_buffer target = operation->target;
    target.base += reach->shift;
    if (fetches) fs_buffer_copy(&operation->result, &target, *position, step.bytes);
    if (step.op == FS_OP_REPLACE)
        fs_buffer_copy(&target, &operation->origin, *position, step.bytes);
    else if (sends)
        fs_buffer_reduce(&target, &operation->origin, *position, step.bytes, step.op);
    fs_stripes_unlock(stripes);
    *position += step.bytes;
    return true;
}

// Packing is only for the sake of a kernel that would otherwise get short blocks.
static stepper *stepper_for(const fs_osc_operation *operation) {
    if (operation->op == FS_OP_NO_OP) return try_unpacked_step;
    if (operation->bytes <= FS_CACHE_LINE) return try_packed_step;
    bool has_long_blocks = fs_buffers_have_long_blocks(&operation->origin, &operation->target);
    return operation->op == FS_OP_REPLACE ||
                   (has_long_blocks && operation->target.type->basic->is_block)
               ? try_unpacked_step
               : try_packed_step;
}

void fs_osc_accumulate_mapped(const fs_osc_reach *reach, const fs_osc_operation *operation) {
    stepper *try_step = stepper_for(operation);
    for (size_t position = 0; position < operation->bytes;)
        FS_POLL_UNTIL(try_step(reach, operation, &position));
}

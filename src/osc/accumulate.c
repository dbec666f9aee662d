// An accumulate on mapped memory, in steps that each hold the accumulate lock.
#include "osc/window.h"

#include "core/progress.h"

enum {
    // A step that passes over its data twice is kept within the first-level cache.
    CACHED_STEP_BYTES = 16 * 1024,
    // From this length on, each of the origin's blocks is worth steps of its own, without a copy.
    LONG_BLOCK_BYTES = 4096,
    // From this length on, a block is worth its own call of a kernel.
    UNPACKED_BLOCK_BYTES = 512,
};

// Where a local buffer's bytes from `position` lie, or NULL if they are better packed. Lowers
// *limit to as many as are contiguous.
static void *in_place(const fs_buffer *buffer, size_t position, size_t *limit) {
    if (fs_buffer_is_contiguous(buffer)) return fs_buffer_start(buffer) + position;
    if (fs_buffer_block_bytes(buffer) < LONG_BLOCK_BYTES) {
        *limit = FS_MIN(*limit, CACHED_STEP_BYTES);
        return NULL;
    }
    fs_stretch stretch;
    fs_block_grid first;
    fs_buffer_stretch(buffer, position, *limit, &stretch);
    fs_stretch_first_grid(&stretch, &first);
    *limit = fs_block_grid_length(&first, 0);
    return (void *)fs_series_at(&first.blocks, 0);
}

// Moves *position on, unless the lock is taken. Other threads use the buffers during a wait.
static bool try_step(const fs_osc_reach *reach, const fs_osc_operation *operation,
                     size_t *position) {
    static _Alignas(FS_CACHE_LINE) char packed_outbound[CACHED_STEP_BYTES],
        packed_inbound[CACHED_STEP_BYTES];
    bool sends = fs_osc_sends(operation->verb, operation->op),
         fetches = fs_osc_fetches(operation->verb);
    size_t limit = fetches && sends ? CACHED_STEP_BYTES : FS_OSC_STEP_BYTES;
    void *outbound = sends ? in_place(&operation->origin, *position, &limit) : NULL;
    void *inbound = fetches ? in_place(&operation->result, *position, &limit) : NULL;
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

static bool suits_blocks(const fs_osc_operation *operation) {
    return operation->verb == FS_OSC_ACCUMULATE && operation->target.type->basic->is_block &&
           !fs_buffer_is_contiguous(&operation->origin) &&
           FS_MIN(fs_buffer_block_bytes(&operation->origin),
                  fs_buffer_block_bytes(&operation->target)) >= UNPACKED_BLOCK_BYTES;
}

// As try_step, straight from the origin's blocks.
static bool try_step_by_blocks(const fs_osc_reach *reach, const fs_osc_operation *operation,
                               size_t *position) {
    fs_stretch blocks;
    fs_osc_step step = fs_osc_step_cut(operation, *position, FS_OSC_STEP_BYTES, NULL, &blocks);
    fs_stripes stripes = fs_osc_step_stripes(&step, &blocks, reach->owner);
    if (!fs_stripes_try(stripes)) return false;
    fs_buffer target = operation->target;
    target.base += reach->shift;
    fs_buffer_reduce(&target, &operation->origin, *position, step.bytes, step.op);
    fs_stripes_unlock(stripes);
    *position += step.bytes;
    return true;
}

void fs_osc_accumulate_mapped(const fs_osc_reach *reach, const fs_osc_operation *operation) {
    bool by_blocks = suits_blocks(operation);
    for (size_t position = 0; position < operation->bytes;)
        FS_POLL_UNTIL((by_blocks ? try_step_by_blocks : try_step)(reach, operation, &position));
}

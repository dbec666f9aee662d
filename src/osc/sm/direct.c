#include "osc/sm/direct.h"

#include "core/cma.h"
#include "core/loans.h"
#include "datatype/walk.h"
#include "osc/sm/queue.h"

#include <limits.h>

enum {
    // The kernel pins the pages of each of the target's blocks, and only steps through ours.
    REMOTE_BLOCK_BYTES = 4096,
    LOCAL_BLOCK_BYTES = 512,
    SHARED_BYTES = 128 * 1024, // from this size on, a polling target copies half
};

static const fs_buffer *local_side(const fs_osc_operation *operation) {
    return operation->verb == FS_OSC_PUT ? &operation->origin : &operation->result;
}

bool fs_direct_suits(const fs_osc_link *link, const fs_osc_operation *operation) {
    const fs_batch_queue *queue = link->state;
    return operation->bytes >= FS_DIRECT_BYTES && !fs_osc_verb_is_atomic(operation->verb) &&
           queue->may_attach && fs_buffer_block_bytes(&operation->target) >= REMOTE_BLOCK_BYTES &&
           fs_buffer_block_bytes(local_side(operation)) >= LOCAL_BLOCK_BYTES;
}

bool fs_direct_may_share(const fs_osc_link *link, const fs_osc_operation *operation) {
    const fs_batch_queue *queue = link->state;
    return fs_buffer_is_contiguous(local_side(operation)) &&
           fs_buffer_is_contiguous(&operation->target) && !fs_progress_crowded() &&
           fs_node_is_polling(queue->target);
}

size_t fs_direct_share(fs_osc_link *link, const fs_osc_operation *operation, size_t parts) {
    fs_batch_queue *queue = link->state;
    if (!fs_direct_may_share(link, operation)) return 0;
    fs_batch_queue_submit(queue); // the last share may be done
    if (!fs_batch_queue_is_idle(queue) || !fs_batch_queue_make_room(queue, sizeof(fs_batch_errand)))
        return 0;
    uint32_t part =
        (uint32_t)FS_MIN(operation->bytes / parts, UINT32_MAX) & ~(uint32_t)(FS_CACHE_LINE - 1);
    size_t kept = operation->bytes - part;
    uint8_t verb = operation->verb == FS_OSC_PUT ? FS_BATCH_DIRECT_PUT : FS_BATCH_DIRECT_GET;
    uintptr_t remote = (uintptr_t)fs_buffer_start(&operation->target) + kept;
    uintptr_t local = (uintptr_t)fs_buffer_start(local_side(operation)) + kept;
    *(fs_batch_errand *)fs_batch_queue_add(queue, sizeof(fs_batch_errand)) =
        (fs_batch_errand){{verb, .bytes = part, .address = remote}, local};
    queue->filling->loans++;
    fs_loans++;
    link->last = link->last_local = queue->opened;
    fs_batch_queue_submit(queue);
    return part;
}

int fs_direct_issue(fs_osc_link *link, const fs_osc_operation *operation) {
    const fs_batch_queue *queue = link->state;
    fs_cma_direction direction = operation->verb == FS_OSC_PUT ? FS_CMA_WRITE : FS_CMA_READ;
    size_t end = operation->bytes;
    if (end >= SHARED_BYTES) end -= fs_direct_share(link, operation, 2);
    for (size_t position = 0, bytes; position < end; position += bytes) {
        struct iovec local[IOV_MAX], remote[IOV_MAX];
        bytes = end - position;
        size_t remote_count =
            fs_buffer_list_blocks(&operation->target, position, &bytes, remote, IOV_MAX);
        size_t local_count =
            fs_buffer_list_blocks(local_side(operation), position, &bytes, local, IOV_MAX);
        FS_TRY(fs_cma_copy_vectors(queue->target, direction, local, local_count, remote,
                                   remote_count));
    }
    return MPI_SUCCESS;
}

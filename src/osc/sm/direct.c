#include "osc/sm/direct.h"

#include "core/cma.h"
#include "core/in_flight.h"
#include "core/wait.h"
#include "datatype/walk.h"
#include "osc/sm/entries.h"
#include "osc/sm/queue.h"

#include <limits.h>

enum {
    // The kernel pins the pages of each of the target's blocks, and only steps through ours.
    REMOTE_BLOCK_BYTES = 4096,
    LOCAL_BLOCK_BYTES = 512,
    SHARED_BYTES = 128 * 1024, // from this size on, a target that attends copies half
};

// An accumulate has to follow those in the batches.
static bool is_a_copy(const fs_batch_queue *queue, const fs_osc_operation *operation) {
    if (!fs_osc_verb_is_atomic(operation->verb)) return true;
    return operation->op == (fs_osc_fetches(operation->verb) ? FS_OP_NO_OP : FS_OP_REPLACE) &&
           fs_batch_queue_is_idle(queue);
}

bool fs_direct_suits(const fs_osc_link *link, const fs_osc_operation *operation) {
    const fs_batch_queue *queue = link->state;
    return is_a_copy(queue, operation) && queue->may_attach &&
           fs_buffer_block_bytes(&operation->target) >= REMOTE_BLOCK_BYTES &&
           fs_buffer_block_bytes(fs_osc_local_side(operation)) >= LOCAL_BLOCK_BYTES;
}

// The answer has to be steady from one transfer to the next, or the bytes keep changing caches. So
// it does not ask whether the target is polling at this very moment.
bool fs_direct_may_share(const fs_osc_link *link, const fs_osc_operation *operation) {
    return fs_entries_can_refer(link, operation) && fs_buffer_is_contiguous(&operation->target) &&
           fs_batch_queue_is_attended(link->state);
}

size_t fs_direct_share(fs_osc_link *link, const fs_osc_operation *operation, size_t parts) {
    fs_batch_queue *queue = link->state;
    if (!fs_direct_may_share(link, operation)) return 0;
    fs_batch_queue_submit(queue); // the last share may be done
    if (!fs_batch_queue_is_idle(queue) ||
        !fs_batch_queue_make_room(queue, sizeof(fs_batch_reference)))
        return 0;
    size_t part = operation->bytes / parts & ~(size_t)(FS_CACHE_LINE - 1);
    fs_entries_add_references(link, operation, operation->bytes - part);
    return part;
}

static int copy_by_kernel(int target, const fs_osc_operation *operation, size_t position,
                          size_t end) {
    fs_cma_direction direction = fs_osc_fetches(operation->verb) ? FS_CMA_READ : FS_CMA_WRITE;
    for (size_t bytes; position < end; position += bytes) {
        struct iovec local[IOV_MAX], remote[IOV_MAX];
        bytes = end - position;
        size_t remote_count =
            fs_buffer_list_blocks(&operation->target, position, &bytes, remote, IOV_MAX);
        size_t local_count =
            fs_buffer_list_blocks(fs_osc_local_side(operation), position, &bytes, local, IOV_MAX);
        FS_TRY(fs_cma_copy_vectors(target, direction, local, local_count, remote, remote_count));
    }
    return MPI_SUCCESS;
}

// Gives up the context's lock meanwhile, and takes it back only after it has unlocked `held`.
static int copy_unlocked(int target, const fs_osc_operation *operation, size_t position, size_t end,
                         fs_stripes held) {
    fs_suspension lock = fs_context_suspend();
    int status = copy_by_kernel(target, operation, position, end);
    fs_stripes_unlock(held);
    fs_context_resume(lock);
    return status;
}

static bool are_free(fs_stripes stripes) {
    if (!fs_stripes_try(stripes)) return false;
    fs_stripes_unlock(stripes);
    return true;
}

// The end of a wait may block, so the stripes are taken only after it.
static int copy_atomically(int target, const fs_osc_operation *operation) {
    for (size_t position = 0, end; position < operation->bytes; position = end) {
        fs_stretch blocks;
        fs_fragment fragment =
            fs_fragment_cut(operation, position, FS_FRAGMENT_BYTES, NULL, &blocks);
        fs_stripes stripes = fs_fragment_stripes(&fragment, &blocks, target);
        end = position + fragment.bytes;
        while (!fs_stripes_try(stripes)) FS_POLL_UNTIL(are_free(stripes));
        FS_TRY(copy_unlocked(target, operation, position, end, stripes));
    }
    return MPI_SUCCESS;
}

int fs_direct_issue(fs_osc_link *link, const fs_osc_operation *operation) {
    fs_batch_queue *queue = link->state;
    bool is_atomic = fs_osc_verb_is_atomic(operation->verb);
    size_t shared =
        !is_atomic && operation->bytes >= SHARED_BYTES ? fs_direct_share(link, operation, 2) : 0;
    fs_in_flight_add(1);
    int status = is_atomic ? copy_atomically(queue->target, operation)
                           : copy_unlocked(queue->target, operation, 0, operation->bytes - shared,
                                           (fs_stripes){0});
    fs_in_flight_remove(1);
    if (shared) fs_batch_queue_drain(queue); // so that the next transfer can be shared too
    return status;
}

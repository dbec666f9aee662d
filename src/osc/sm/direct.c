#include "osc/sm/direct.h"

#include "core/cma.h"
#include "core/in_flight.h"
#include "core/wait.h"
#include "datatype/walk.h"
#include "osc/sm/entries.h"
#include "osc/sm/queue.h"

enum {
    // The kernel pins the pages of each of the target's blocks, and only steps through ours.
    REMOTE_BLOCK_BYTES = 4096,
    LOCAL_BLOCK_BYTES = 512,
    BLOCKS_PER_CALL = 256,
    // Shorter blocks of ours, and elements that are to be reduced, go through the stack.
    STAGED_BYTES = 32 * 1024,
    // Other accumulates take this much at a time: a system call costs as much as copying 16 KiB.
    EXCHANGED_BYTES = 256 * 1024,
    SHARED_BYTES = 128 * 1024, // from this size on, a target that attends copies half
};

// An accumulate has to follow those in the batches. One that computes and fetches nothing is left
// to them: they carry its data one way, where the kernel would copy it both ways.
static bool may_accumulate(const fs_batch_queue *queue, const fs_osc_operation *operation) {
    return fs_batch_queue_is_idle(queue) &&
           (fs_osc_fetches(operation->verb) || operation->op == FS_OP_REPLACE);
}

bool fs_direct_suits(const fs_osc_link *link, const fs_osc_operation *operation) {
    const fs_batch_queue *queue = link->state;
    return queue->may_attach &&
           fs_buffer_block_bytes(&operation->target) >=
               FS_MIN(operation->bytes, REMOTE_BLOCK_BYTES) &&
           (!fs_osc_verb_is_atomic(operation->verb) || may_accumulate(queue, operation));
}

// ---- The target's share

// A target that makes large copies of its own has no time to spare. Between two of ours it may
// happen to begin none, so it counts as busy for a few.
static void note_large_copy(fs_batch_queue *queue) {
    enum { REMEMBERED_COPIES = 4 };
    atomic_fetch_add_explicit(&fs_node_own_mailbox()->large_copies, 1, memory_order_relaxed);
    unsigned seen =
        atomic_load_explicit(&fs_node.mailboxes[queue->target].large_copies, memory_order_relaxed);
    if (seen != queue->targets_copies)
        queue->copies_alone = REMEMBERED_COPIES;
    else if (queue->copies_alone > 0)
        queue->copies_alone--;
    queue->targets_copies = seen;
}

// The answer has to be steady from one transfer to the next, or the bytes keep changing caches. So
// it does not ask whether the target is polling at this very moment.
bool fs_direct_may_share(const fs_osc_link *link, const fs_osc_operation *operation) {
    fs_batch_queue *queue = link->state;
    note_large_copy(queue);
    return queue->copies_alone == 0 && fs_entries_can_refer(link, operation) &&
           fs_buffer_is_contiguous(&operation->target) && fs_batch_queue_is_attended(queue);
}

size_t fs_direct_share(fs_osc_link *link, const fs_osc_operation *operation, size_t parts) {
    fs_batch_queue *queue = link->state;
    fs_batch_queue_submit(queue); // the last share may be done
    if (!fs_batch_queue_is_idle(queue) ||
        !fs_batch_queue_make_room(queue, sizeof(fs_batch_reference)))
        return 0;
    size_t part = operation->bytes / parts & ~(size_t)(FS_CACHE_LINE - 1);
    fs_entries_add_references(link, operation, operation->bytes - part);
    return part;
}

// ---- The origin's part, which needs no lock of this process

// A range of an operation's stream.
typedef struct {
    const fs_osc_operation *operation;
    int target; // its node index
    size_t position, end;
} piece;

static int copy_blocks(piece range, fs_cma_direction direction, const fs_buffer *ours) {
    for (size_t bytes; range.position < range.end; range.position += bytes) {
        struct iovec local[BLOCKS_PER_CALL], remote[BLOCKS_PER_CALL];
        bytes = range.end - range.position;
        size_t remote_count = fs_buffer_list_blocks(&range.operation->target, range.position,
                                                    &bytes, remote, BLOCKS_PER_CALL);
        size_t local_count =
            fs_buffer_list_blocks(ours, range.position, &bytes, local, BLOCKS_PER_CALL);
        FS_TRY(
            fs_cma_copy_vectors(range.target, direction, local, local_count, remote, remote_count));
    }
    return MPI_SUCCESS;
}

static int copy_packed(piece range, fs_cma_direction direction, char *packed) {
    fs_buffer ours = {(uintptr_t)packed - range.position, range.end, FS_TYPE(MPI_BYTE)};
    return copy_blocks(range, direction, &ours);
}

static FS_NOINLINE int copy_staged(piece range, fs_cma_direction direction, const fs_buffer *ours) {
    _Alignas(FS_CACHE_LINE) char stage[STAGED_BYTES];
    for (size_t end = range.end; range.position < end; range.position = range.end) {
        size_t bytes = FS_MIN(end - range.position, sizeof stage);
        range.end = range.position + bytes;
        if (direction == FS_CMA_WRITE) fs_buffer_pack(ours, range.position, bytes, stage);
        FS_TRY(copy_packed(range, direction, stage));
        if (direction == FS_CMA_READ) fs_buffer_unpack(ours, range.position, bytes, stage);
    }
    return MPI_SUCCESS;
}

static int copy(piece range, fs_cma_direction direction, const fs_buffer *ours) {
    bool has_long_blocks = fs_buffer_block_bytes(ours) >= LOCAL_BLOCK_BYTES;
    return (has_long_blocks ? copy_blocks : copy_staged)(range, direction, ours);
}

// Puts, gets, and accumulates that need no arithmetic.
static int exchange(piece range) {
    const fs_osc_operation *operation = range.operation;
    if (fs_osc_fetches(operation->verb)) FS_TRY(copy(range, FS_CMA_READ, &operation->result));
    return fs_osc_sends(operation->verb, operation->op)
               ? copy(range, FS_CMA_WRITE, &operation->origin)
               : MPI_SUCCESS;
}

static FS_NOINLINE int fetch_and_reduce(piece range, const fs_fragment *fragment) {
    _Alignas(FS_CACHE_LINE) char elements[STAGED_BYTES], operands[STAGED_BYTES];
    const fs_osc_operation *operation = range.operation;
    bool is_in_place = fs_buffer_is_contiguous(&operation->origin);
    if (!is_in_place) fs_buffer_pack(&operation->origin, range.position, fragment->bytes, operands);
    FS_TRY(copy_packed(range, FS_CMA_READ, elements));
    fs_buffer_unpack(&operation->result, range.position, fragment->bytes, elements);
    fs_fragment_reduce(fragment, elements,
                       is_in_place ? fs_buffer_start(&operation->origin) + range.position
                                   : operands);
    return copy_packed(range, FS_CMA_WRITE, elements);
}

// ---- Issuing

static bool are_free(fs_stripes stripes) {
    if (!fs_stripes_try(stripes)) return false;
    fs_stripes_unlock(stripes);
    return true;
}

// The end of a wait may block, and so may taking the context's lock. Neither is done with stripes.
static int accumulate(const fs_batch_queue *queue, const fs_osc_operation *operation) {
    int target = queue->target;
    bool computes = operation->op != FS_OP_NO_OP && operation->op != FS_OP_REPLACE;
    for (piece range = {operation, target}; range.end < operation->bytes;) {
        fs_stretch blocks;
        fs_fragment fragment = fs_fragment_cut(
            operation, range.end, computes ? STAGED_BYTES : EXCHANGED_BYTES, NULL, &blocks);
        range.position = range.end;
        range.end += fragment.bytes;
        fs_stripes stripes = fs_fragment_stripes(&fragment, &blocks, target);
        while (!fs_stripes_try(stripes)) FS_POLL_UNTIL(are_free(stripes));
        fs_suspension lock = fs_context_suspend();
        int status = computes ? fetch_and_reduce(range, &fragment) : exchange(range);
        fs_stripes_unlock(stripes);
        fs_context_resume(lock);
        FS_TRY(status);
        fs_batch_queue_serve_others(queue);
    }
    return MPI_SUCCESS;
}

static int transfer(fs_osc_link *link, const fs_osc_operation *operation) {
    fs_batch_queue *queue = link->state;
    bool shares = operation->bytes >= SHARED_BYTES && fs_direct_may_share(link, operation);
    size_t shared = shares ? fs_direct_share(link, operation, 2) : 0;
    fs_suspension lock = fs_context_suspend();
    int status = exchange((piece){operation, queue->target, 0, operation->bytes - shared});
    fs_context_resume(lock);
    if (shared) fs_batch_queue_drain(queue); // so that the next transfer can be shared too
    return status;
}

int fs_direct_issue(fs_osc_link *link, const fs_osc_operation *operation) {
    fs_in_flight_add(1);
    int status = fs_osc_verb_is_atomic(operation->verb) ? accumulate(link->state, operation)
                                                        : transfer(link, operation);
    fs_in_flight_remove(1);
    return status;
}

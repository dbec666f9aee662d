// A context's batches for one target, in all windows. They are carried out in order, each by
// whichever side does it more cheaply. A sequence number is the number of a batch.
#ifndef FS_OSC_SM_QUEUE_H
#define FS_OSC_SM_QUEUE_H

#include "osc/sm/pool.h"

enum { FS_BATCH_SMALL_ENTRY_BYTES = 512 };

typedef struct fs_batch_queue {
    fs_context *context;
    fs_batch_pool *pool;
    int target; // its node index
    bool may_attach;
    bool has_summoned;         // the target's agent, for the last offer
    bool has_been_refused;     // the target could not follow a reference
    uint64_t opened, finished; // how many batches
    fs_batch_record *filling;  // or NULL
    size_t small_capacity;     // how far small entries may fill that one before make_room looks

    // The last entry, if it is a contiguous put that the next could continue; otherwise `end` is 0.
    struct {
        fs_fragment *fragment;
        uintptr_t end;
        uint32_t bytes;
    } last_put;

    struct fs_way_choices *choices; // from malloc, or NULL until a transfer is large enough
    // The target's count of large copies, as last seen, and how many more of ours it will not
    // share.
    unsigned targets_copies, copies_alone;

    // The rest is private.
    STAILQ_HEAD(, fs_batch_record) submitted;
    fs_batch_record *newest; // of those
    unsigned length;
    size_t small_limit; // how far `small_capacity` may rise in the batch that is being filled
    fs_hand_back_choice hand_back;
    // Who has the oldest of them.
    enum { FS_QUEUE_HELD, FS_QUEUE_OFFERING, FS_QUEUE_CLAIMED } phase;
    atomic_uint *offer; // while offering; NULL until the target's mailbox has room
    uint64_t offered_ns;
    unsigned offers_to_skip, backoff; // for a target that is away, since it let an offer lapse
    fs_context_source source;         // while a batch is unfinished
} fs_batch_queue;

// Both under the engine lock.
int fs_batch_queue_to(fs_context *context, int target, fs_batch_queue **out);
void fs_batch_queues_finalize(void);

static inline bool fs_batch_queue_has_room(const fs_batch_queue *queue, size_t entry_bytes) {
    const fs_batch_record *batch = queue->filling;
    return batch &&
           batch->used + entry_bytes <=
               (entry_bytes < FS_BATCH_SMALL_ENTRY_BYTES ? queue->small_capacity : batch->capacity);
}
// The same, but it goes on to a new batch if need be, and if it can.
bool fs_batch_queue_make_room(fs_batch_queue *queue, size_t entry_bytes);

// Appends an entry, for which there is room, and returns it.
static inline void *fs_batch_queue_add(fs_batch_queue *queue, size_t entry_bytes) {
    fs_batch_record *batch = queue->filling;
    queue->last_put.end = 0;
    batch->used += entry_bytes;
    return batch->shared->entries + batch->used - entry_bytes;
}

// Sets the batch that is being filled, if any, on its way.
void fs_batch_queue_submit(fs_batch_queue *queue);
// The same, and waits until that one is finished.
void fs_batch_queue_drain(fs_batch_queue *queue);

// For a rank that issues for long without a wait, and would otherwise seem to be computing.
void fs_batch_queue_serve_others(const fs_batch_queue *queue);

static inline bool fs_batch_queue_is_idle(const fs_batch_queue *queue) {
    return queue->finished == queue->opened;
}

// Whether the target would probably take an offer without being woken.
bool fs_batch_queue_is_attended(fs_batch_queue *queue);

#endif

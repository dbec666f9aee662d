// Who carries a batch out. Its target takes nanoseconds for a block, and the kernel hundreds. So
// the origin waits for the target in proportion to what it would save, and wakes the target's agent
// if that is much. Whatever the target does, the origin loses at most about the kernel's price
// again.
#include "osc/sm/queue.h"

#include "core/cma.h"
#include "core/progress.h"
#include "core/wait.h"
#include "osc/sm/offer.h"

#include <stdlib.h>

enum {
    // What cross-memory attach costs, roughly. Being off by a few times only moves the thresholds.
    CALL_NS = 1000,
    BLOCK_NS = 500,
    BYTES_PER_NS = 8,
    // From this price of the calls and blocks on, it pays to wake a thread of the target's.
    WAKING_NS = 20000,

    PATIENCE_NS = 2000,       // about a system call of our own
    RARE_PATIENCE_NS = 8000,  // after skipped offers: it outlasts the target's doing the same
    SUMMONS_DELAY_NS = 40000, // a rank that is busy with operations of its own will soon wait
    MAX_OFFERS_SKIPPED = 255,
    MAX_LENGTH = 6, // so that one slow target leaves batches for the others

    // Small entries take long to gather. They leave early, so that the target works meanwhile and
    // this rank serves its own origins, unless the target has fallen behind by some batches.
    EARLY_BYTES = 8 * 1024,
    BACKLOG = 3,
    // Their lines are fetched this far ahead, once there are enough entries to expect more.
    STRETCH_BYTES = 1024,
};

// What one context has, on cache lines of its own.
typedef struct {
    _Alignas(2 * FS_CACHE_LINE) fs_batch_pool pool;
    fs_batch_queue **queues; // by node index; NULL until the context is first used
} context_state;

static context_state contexts[FS_CONTEXTS];

typedef struct {
    uint64_t overhead_ns, in_all_ns;
} price;

static price cma_cost(const fs_batch_queue *queue) {
    uint64_t overhead_ns = 0, bytes = 0;
    const fs_batch_record *batch;
    STAILQ_FOREACH (batch, &queue->submitted, link) {
        overhead_ns += batch->calls * CALL_NS + batch->blocks * BLOCK_NS;
        bytes += batch->bytes;
    }
    return (price){overhead_ns, overhead_ns + bytes / BYTES_PER_NS};
}

static bool is_worth_a_waking(const fs_batch_queue *queue) {
    return !queue->may_attach || cma_cost(queue).overhead_ns >= WAKING_NS;
}

// A target that claimed the last offer is probably on its way back into MPI. One that did not is
// still tried now and then: it may be away only because it is doing this same work for itself.
bool fs_batch_queue_is_attended(fs_batch_queue *queue) {
    if (fs_progress_crowded()) return false; // it would have to be scheduled first
    if (fs_node_is_asleep(queue->target)) {
        fs_node_ring(queue->target); // in time for the next batch
        return false;
    }
    if (queue->offers_to_skip == 0 || fs_node_is_polling(queue->target)) return true;
    queue->offers_to_skip--;
    return false;
}

static fs_batch_record *oldest(const fs_batch_queue *queue) {
    return STAILQ_FIRST(&queue->submitted);
}

static void finish_oldest(fs_batch_queue *queue) {
    fs_batch_record *batch = oldest(queue);
    STAILQ_REMOVE_HEAD(&queue->submitted, link);
    queue->length--;
    fs_batch_finish(queue->pool, batch, &queue->hand_back);
    if (++queue->finished == queue->opened)
        fs_context_remove_source(queue->context, &queue->source);
}

static unsigned name_of_oldest(const fs_batch_queue *queue) {
    return fs_offer_name(queue->context, oldest(queue)->place);
}

static bool apply_oldest_by_cma(fs_batch_queue *queue) {
    fs_reach reach = {queue->target, .by_cma = true, .scratch = queue->context->scratch};
    if (!fs_batch_apply(oldest(queue)->shared, &reach, fs_node.index)) return false;
    finish_oldest(queue);
    return true;
}

// A summons that only clears a full mailbox has to be repeated once our offer is in it.
static void summon_if_due(fs_batch_queue *queue, uint64_t waited_ns) {
    if (queue->has_summoned || !is_worth_a_waking(queue)) return;
    fs_presence presence = fs_node_presence(queue->target);
    if (presence == FS_COMPUTING || (presence == FS_ABSENT && waited_ns >= SUMMONS_DELAY_NS))
        queue->has_summoned = fs_node_summon(queue->target) && queue->offer;
}

static void begin_offer(fs_batch_queue *queue) {
    queue->phase = FS_QUEUE_OFFERING;
    queue->offer = fs_offer_make(queue->target, name_of_oldest(queue));
    queue->offered_ns = fs_now_ns();
    queue->has_summoned = false;
    summon_if_due(queue, 0);
}

// Takes in what the target has done, and returns whether that was anything.
static bool collect(fs_batch_queue *queue) {
    bool worked = false;
    while (queue->phase != FS_QUEUE_HELD) {
        fs_batch *batch = oldest(queue)->shared;
        fs_batch_state state = atomic_load_explicit(&batch->state, memory_order_acquire);
        if (state == FS_BATCH_PENDING) break;
        queue->phase = state == FS_BATCH_PASSED_ON ? FS_QUEUE_CLAIMED : FS_QUEUE_HELD;
        queue->offers_to_skip = queue->backoff = 0;
        if (batch->next == batch->used) {
            finish_oldest(queue);
            worked = true;
            continue;
        }
        // It met a lock that is taken, or a reference that only this rank can follow.
        atomic_store_explicit(&batch->state, FS_BATCH_PENDING, memory_order_relaxed);
        if (!batch->is_refused) continue;
        queue->has_been_refused = true;
        worked |= apply_oldest_by_cma(queue);
    }
    return worked;
}

// Sets the batches that are in our hands going, and returns whether any has finished.
static bool dispatch(fs_batch_queue *queue) {
    bool worked = collect(queue);
    while (queue->phase == FS_QUEUE_HELD && oldest(queue)) {
        if (is_worth_a_waking(queue) || fs_batch_queue_is_attended(queue))
            begin_offer(queue);
        else if (apply_oldest_by_cma(queue))
            worked = true;
        else
            break;
    }
    return worked;
}

static uint64_t patience_ns(const fs_batch_queue *queue) {
    uint64_t least_ns = queue->backoff ? RARE_PATIENCE_NS : PATIENCE_NS;
    uint64_t price_ns = cma_cost(queue).in_all_ns;
    return is_worth_a_waking(queue) ? SUMMONS_DELAY_NS + 2 * price_ns : least_ns + price_ns / 2;
}

// Looks after an offer that may not have been claimed. Returns whether a batch has finished.
static bool press_offer(fs_batch_queue *queue) {
    unsigned batch = name_of_oldest(queue);
    if (!queue->offer) queue->offer = fs_offer_make(queue->target, batch);
    uint64_t waited_ns = fs_now_ns() - queue->offered_ns;
    if (waited_ns < PATIENCE_NS) return false;
    if (queue->offer && !fs_offer_stands(queue->offer, batch)) {
        queue->phase = FS_QUEUE_CLAIMED;
        return false;
    }
    summon_if_due(queue, waited_ns);
    if (!queue->may_attach || waited_ns < patience_ns(queue) ||
        (queue->offer && !fs_offer_withdraw(queue->offer, batch)))
        return false;
    queue->phase = FS_QUEUE_HELD;
    queue->offers_to_skip = queue->backoff = FS_MIN(2 * queue->backoff + 1, MAX_OFFERS_SKIPPED);
    return apply_oldest_by_cma(queue);
}

static void close_filling(fs_batch_queue *queue) {
    fs_batch_record *batch = queue->filling;
    if (!batch) return;
    fs_batch_seal(queue->pool, batch, &queue->hand_back);
    if (oldest(queue))
        atomic_store_explicit(&queue->newest->shared->successor, batch->place,
                              memory_order_release);
    STAILQ_INSERT_TAIL(&queue->submitted, batch, link);
    queue->newest = batch;
    queue->length++;
    queue->filling = NULL;
    queue->last_put.end = 0;
}

void fs_batch_queue_submit(fs_batch_queue *queue) {
    close_filling(queue);
    dispatch(queue);
}

void fs_batch_queue_drain(fs_batch_queue *queue) {
    uint64_t sequence = queue->opened;
    fs_batch_queue_submit(queue);
    FS_WAIT_UNTIL(queue->finished >= sequence);
}

// The target has the batch's lines in its cache. Stores would fetch them one after the other.
static void fetch_next_stretch(fs_batch_queue *queue) {
    size_t from = queue->small_capacity;
    queue->small_capacity = FS_MIN(from + STRETCH_BYTES, queue->small_limit);
    for (size_t at = from; at < queue->small_capacity; at += FS_CACHE_LINE)
        fs_prefetch_to_write(queue->filling->shared->entries + at);
}

void fs_batch_queue_serve_others(const fs_batch_queue *queue) {
    if (queue->context == FS_MAIN_CONTEXT) fs_offers_serve();
}

bool fs_batch_queue_make_room(fs_batch_queue *queue, size_t entry_bytes) {
    if (fs_batch_queue_has_room(queue, entry_bytes)) return true;
    if (queue->filling && entry_bytes < FS_BATCH_SMALL_ENTRY_BYTES) {
        queue->small_capacity = FS_MAX(queue->small_capacity, queue->filling->used);
        fetch_next_stretch(queue);
        if (fs_batch_queue_has_room(queue, entry_bytes)) return true;
    }
    bool has_filled_one = queue->filling;
    if (has_filled_one) {
        fs_batch_queue_submit(queue);
        fs_batch_queue_serve_others(queue);
    }
    if (queue->length == MAX_LENGTH) return false;
    queue->filling = fs_batch_take(queue->pool, entry_bytes, has_filled_one);
    if (!queue->filling) return false;
    queue->small_limit =
        FS_MIN(queue->filling->capacity, queue->length < BACKLOG ? EARLY_BYTES : SIZE_MAX);
    queue->small_capacity = FS_BATCH_SMALL_ENTRY_BYTES;
    if (queue->opened++ == queue->finished) fs_context_add_source(queue->context, &queue->source);
    return true;
}

static bool poll_queue(fs_context_source *source) {
    fs_batch_queue *queue = FS_CONTAINER(source, fs_batch_queue, source);
    close_filling(queue);
    bool worked = dispatch(queue);
    return (queue->phase == FS_QUEUE_OFFERING && press_offer(queue)) || worked;
}

int fs_batch_queue_to(fs_context *context, int target, fs_batch_queue **out) {
    size_t index = fs_context_index(context);
    context_state *own = &contexts[index];
    if (!own->queues) {
        FS_TRY(fs_batch_pool_open(&own->pool, &fs_node_own_mailbox()->batches[index]));
        own->queues = fs_allocate_zeroed((size_t)fs_node.size, sizeof(fs_batch_queue *));
        fs_context_open(context);
    }
    if (!own->queues[target]) {
        fs_batch_queue *made = own->queues[target] = FS_NEW(fs_batch_queue);
        made->context = context;
        made->pool = &own->pool;
        made->target = target;
        made->may_attach = fs_cma_allowed(target);
        made->source.poll = poll_queue;
        STAILQ_INIT(&made->submitted);
    }
    *out = own->queues[target];
    return MPI_SUCCESS;
}

static void destroy_queue(fs_batch_queue *queue) {
    if (!queue) return;
    if (!fs_batch_queue_is_idle(queue)) fs_context_remove_source(queue->context, &queue->source);
    free(queue->choices);
    free(queue);
}

void fs_batch_queues_finalize(void) {
    for (context_state *each = contexts; each < contexts + FS_CONTEXTS; each++) {
        if (!each->queues) continue;
        for (int target = 0; target < fs_node.size; target++) destroy_queue(each->queues[target]);
        free(each->queues);
        each->queues = NULL;
        fs_batch_pool_close(&each->pool);
    }
}

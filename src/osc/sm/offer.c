#include "osc/sm/offer.h"

#include "core/map.h"
#include "core/memcheck.h"
#include "osc/sm/batch.h"

// An origin that keeps adding successors must not keep this rank from its own work.
enum { BATCHES_PER_OFFER = 8 };

static fs_map pools; // the origins', mapped, by their numbers

// A pool's number is its owner's node index and its context's, and a batch's name is that and its
// place.
unsigned fs_offer_name(const fs_context *context, unsigned place) {
    size_t pool = (size_t)fs_node.index * FS_CONTEXTS + fs_context_index(context);
    return (unsigned)pool * FS_BATCH_PLACES + place;
}

static int slots_in_use(void) { return FS_MIN(fs_node.size, FS_NODE_OFFERS); }

// The release pairs with the acquire of the target's claim.
atomic_uint *fs_offer_make(int target, unsigned batch) {
    for (int tried = 0; tried < slots_in_use(); tried++) {
        atomic_uint *slot =
            &fs_node.mailboxes[target].offers[(fs_node.index + tried) % slots_in_use()];
        if (!atomic_compare_exchange_strong_explicit(slot, &(unsigned){0}, batch,
                                                     memory_order_release, memory_order_relaxed))
            continue;
        fs_node_ring(target);
        return slot;
    }
    return NULL;
}

bool fs_offer_stands(const atomic_uint *offer, unsigned batch) {
    return atomic_load_explicit(offer, memory_order_relaxed) == batch;
}

// Relaxed: a target that has not claimed the batch has not touched it.
bool fs_offer_withdraw(atomic_uint *offer, unsigned batch) {
    return atomic_compare_exchange_strong_explicit(offer, &(unsigned){batch}, 0,
                                                   memory_order_relaxed, memory_order_relaxed);
}

static void *pool_numbered(unsigned number) {
    void *pool = fs_map_find(&pools, number);
    if (pool) return pool;
    const fs_mailbox *origin = &fs_node.mailboxes[number / FS_CONTEXTS];
    if (fs_heap_map(&origin->batches[number % FS_CONTEXTS], &pool) != MPI_SUCCESS)
        fs_fatal("%s", fs_error_cause());
    fs_map_set(&pools, number, pool);
    return pool;
}

// The origin writes to the first line meanwhile.
static void hand_back(fs_batch *batch, void *pool) {
    size_t bytes = sizeof *batch + batch->used;
    if (batch->hands_back && bytes > FS_CACHE_LINE)
        fs_hand_back((char *)batch + FS_CACHE_LINE, bytes - FS_CACHE_LINE);
    if (!batch->asks_for_probe) return;
    fs_hand_back_probe_read(pool);
    batch->asks_for_probe = false;
}

// The origin has checked every address, as it would for cross-memory attach.
static void serve(unsigned pool_number, unsigned place) {
    const fs_reach here = {fs_node.index, .scratch = FS_MAIN_CONTEXT->scratch};
    int origin = (int)(pool_number / FS_CONTEXTS);
    void *pool = pool_numbered(pool_number);
    for (int served = 1; place; served++) {
        fs_batch *batch = fs_batch_at(pool, place);
        fs_memcheck_define(batch->entries, batch->used);
        bool goes_on = fs_batch_apply(batch, &here, origin) && served < BATCHES_PER_OFFER;
        hand_back(batch, pool);
        place = goes_on ? atomic_load_explicit(&batch->successor, memory_order_acquire) : 0;
        atomic_store_explicit(&batch->state, place ? FS_BATCH_PASSED_ON : FS_BATCH_RETURNED,
                              memory_order_release);
    }
    fs_node_ring(origin);
}

bool fs_offers_serve(void) {
    atomic_uint *slots = fs_node_own_mailbox()->offers;
    bool worked = false;
    for (int i = 0, count = slots_in_use(); i < count; i++) {
        if (FS_LIKELY(!atomic_load_explicit(&slots[i], memory_order_relaxed))) continue;
        unsigned offer = atomic_exchange_explicit(&slots[i], 0, memory_order_acquire);
        if (offer) serve(offer / FS_BATCH_PLACES, offer % FS_BATCH_PLACES);
        worked = true;
    }
    return worked;
}

bool fs_offers_are_waiting(void) {
    for (int i = 0; i < slots_in_use(); i++)
        if (atomic_load_explicit(&fs_node_own_mailbox()->offers[i], memory_order_relaxed))
            return true;
    return false;
}

void fs_offers_finalize(void) { fs_map_clear(&pools, NULL); }

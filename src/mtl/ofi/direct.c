#include "mtl/ofi/direct.h"

#include "core/agent.h"
#include "core/in_flight.h"
#include "core/memcheck.h"
#include "core/progress.h"
#include "fabric/ofi/rma.h"
#include "mtl/ofi/address.h"

#include <stdlib.h>

enum {
    // A quarter of the pool. A stage comes back only after messages that need the rest.
    MOST_STAGES = FS_SLABS / 4,
    MOST_ACTIVE_READS = 32, // which bounds the pages that are pinned, and the cost of a poll
};

_Static_assert((int)FS_MTL_STAGE_BYTES <= FS_SLAB_BYTES, "a stage comes from the pool");

typedef struct incoming {
    fs_ofi_queue queue;
    fs_ofi_transfer transfer;
    fs_buffer into;
    uintptr_t address;
    size_t bytes, requested;
    bool is_scratch, has_begun;
    fs_completion *landed;
    TAILQ_ENTRY(incoming) link;
} incoming;

static TAILQ_HEAD(, incoming) payloads = TAILQ_HEAD_INITIALIZER(payloads);
static size_t stages_taken;

// The first word must not be 0, and no address has its highest bit set.
static fs_mtl_key encode(fs_ofi_key key) {
    uint64_t marked = key.base << 1 | 1;
    return (fs_mtl_key){
        {(uint32_t)marked, (uint32_t)(marked >> 32), (uint32_t)key.key, (uint32_t)(key.key >> 32)}};
}

static fs_ofi_key decode(fs_mtl_key key) {
    return (fs_ofi_key){.key = (uint64_t)key.words[3] << 32 | key.words[2],
                        .base = ((uint64_t)key.words[1] << 32 | key.words[0]) >> 1};
}

// ---- The sender's side

// Pages in the node's file could be cleared before the receive is posted. Where nothing is pinned a
// registration is only an entry in a table, and needs no cache.
static void *expose(const void *base, size_t bytes, fs_mtl_key *key) {
    if (fs_user_pages_are_moved || fs_memcheck_is_on) return NULL;
    fs_registration *region = NULL;
    if (fs_ofi_provider.pins_memory)
        region = fs_ofi_borrow(base, bytes, FS_FOR_PEERS);
    else
        fs_ofi_register(base, bytes, FS_ACCESS_SOURCE, &region);
    if (region) *key = encode(fs_ofi_key_of(region));
    return region;
}

static void withdraw(void *exposure) {
    fs_ofi_provider.pins_memory ? fs_registration_release(exposure) : fs_registry_drop(exposure, 0);
}

// Without a device to fetch a stage, the target's CPU would do that too.
static char *take_stage(fs_mtl_key *key) {
    if (!fs_ofi_provider.pins_memory || stages_taken == MOST_STAGES ||
        !fs_slabs_make_room(&fs_ofi_pool.slabs, FS_MTL_STAGE_BYTES))
        return NULL;
    stages_taken++;
    *key = encode(fs_ofi_key_of(fs_ofi_pool.registration));
    return fs_slabs_take(&fs_ofi_pool.slabs, FS_MTL_STAGE_BYTES);
}

static void return_stage(const char *stage) {
    stages_taken--;
    fs_slabs_return(&fs_ofi_pool.slabs, stage);
}

// ---- The receiver's side

static bool is_all_requested(const incoming *payload) {
    return payload->requested == payload->bytes;
}

// Returns whether it requested anything.
static bool request_more(incoming *payload) {
    if (is_all_requested(payload)) return false;
    if (!payload->has_begun)
        fs_ofi_transfer_begin(&payload->transfer, payload->bytes, !payload->is_scratch);
    payload->has_begun = true;
    size_t before = payload->requested, moved;
    do {
        moved = fs_ofi_transfer_move(&payload->transfer, payload->address + payload->requested,
                                     payload->requested, payload->bytes - payload->requested);
        payload->requested += moved;
    } while (moved > 0 && !is_all_requested(payload));
    if (is_all_requested(payload)) fs_ofi_transfer_end(&payload->transfer);
    return payload->requested > before;
}

static bool advance_reads(void);

// Room in the pool comes back unannounced.
static fs_rest arm(void) { return advance_reads() ? FS_REST_NONE : FS_REST_NAP; }

static fs_source source = {.poll = advance_reads, .arm = arm};

static void forget(incoming *payload) {
    TAILQ_REMOVE(&payloads, payload, link);
    if (TAILQ_EMPTY(&payloads)) fs_progress_remove(&source);
    free(payload);
}

// A completion may add payloads, but removes none.
static bool advance_reads(void) {
    bool worked = false;
    incoming *payload = TAILQ_FIRST(&payloads);
    for (size_t active = 0; payload && active < MOST_ACTIVE_READS; active++) {
        incoming *next = TAILQ_NEXT(payload, link);
        worked |= request_more(payload);
        if (is_all_requested(payload) && payload->queue.pending_count == 0) {
            fs_completion *landed = payload->landed;
            forget(payload);
            landed->done(landed);
            worked = true;
        }
        payload = next;
    }
    return worked;
}

static void fetch(int rank, uintptr_t address, fs_mtl_key key, const fs_buffer *into, size_t bytes,
                  bool is_scratch, fs_completion *landed) {
    incoming *payload = fs_allocate(sizeof *payload);
    *payload = (incoming){.transfer = {&payload->queue, FS_OFI_READ, &payload->into, decode(key)},
                          .into = *into,
                          .address = address,
                          .bytes = bytes,
                          .is_scratch = is_scratch,
                          .landed = landed};
    fs_ofi_queue_init(&payload->queue, fs_mtl_ofi_peer(rank));
    TAILQ_INSERT_TAIL(&payloads, payload, link);
    if (TAILQ_FIRST(&payloads) != payload) return;
    fs_progress_add(&source);
    fs_agent_attend();
    request_more(payload);
}

void fs_mtl_ofi_direct_close(void) {
    for (incoming *payload = TAILQ_FIRST(&payloads), *next; payload; payload = next) {
        next = TAILQ_NEXT(payload, link);
        if (payload->has_begun && !is_all_requested(payload))
            fs_ofi_transfer_end(&payload->transfer);
        forget(payload);
    }
    stages_taken = 0;
}

const fs_mtl_direct fs_mtl_ofi_direct = {expose, withdraw, take_stage, return_stage, fetch};

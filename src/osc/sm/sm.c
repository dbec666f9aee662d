// Memory on this node that is not mapped here, such as a window on malloc'd memory. A system call
// costs more than a round trip to a polling peer, so small operations are batched and offered to
// the target, and cross-memory attach does what is large or what the target does not claim.
// A waiting target also takes a share of a large transfer, on mapped memory too.
//
// A ticket is the number of a batch.
#include "osc/sm/sm.h"

#include "boot/boot.h"
#include "core/cma.h"
#include "core/loans.h"
#include "osc/sm/batch.h"

#include <stdlib.h>
#include <string.h>

enum {
    PRIORITY = 100,
    DIRECT_BYTES = 16 * 1024, // from this size on, one copy by the kernel beats two by us
    PATIENCE_NS = 2000,       // about the cost of one system call of our own
    RARE_PATIENCE_NS = 8000,  // after skipped offers: it outlasts the target's doing the same
    CALLS_WORTH_A_WAKING = 64,
    SHARED_BYTES = 128 * 1024, // from this size on, a polling target copies half
    MAX_RESULTS = 1024,
    MAX_OFFERS_SKIPPED = 255,
};

// Where an entry's inbound data goes once the batch is done.
typedef struct {
    const fs_osc_step *step;
    fs_buffer into;
    size_t position;
} result;

// This rank's traffic to one target, for all windows.
typedef struct courier {
    int peer, owner; // its job rank and its node index
    bool may_attach;
    fs_batch *batch;
    fs_heap_ref ref;
    enum { FILLING, OFFERED, ATTACHING } phase;
    uint64_t number; // of the batch being filled or under way
    size_t used;     // of the batch: the target may be reading the shared copy
    fs_osc_step *last;
    uintptr_t put_end; // where the last step ends, if it is a contiguous put
    uint32_t put_bytes;
    unsigned offers_to_skip, backoff; // for a target that is away, since it let an offer lapse
    unsigned loans;
    unsigned calls; // that it would take us, besides one for each row of contiguous puts or gets
    uint64_t offered_ns;
    size_t result_count;
    LIST_ENTRY(courier) link; // in `loaded`, while used > 0
    result results[MAX_RESULTS];
} courier;

static courier **couriers; // by node index
static LIST_HEAD(, courier) loaded;

// A target that claimed the last offer is probably on its way back into MPI. One that did not is
// still tried now and then: it may be away only because it is doing this same work for itself.
static bool is_worth_offering(courier *to) {
    if (!to->may_attach) return true;
    if (to->calls >= CALLS_WORTH_A_WAKING) return true;
    if (fs_progress_crowded()) return false; // it would have to be scheduled first
    if (fs_node_is_asleep(to->owner)) {
        fs_node_ring(to->owner); // in time for the next batch
        return false;
    }
    if (to->offers_to_skip == 0 || fs_node_is_polling(to->owner)) return true;
    to->offers_to_skip--;
    return false;
}

static void dispatch(courier *to) {
    to->batch->used = (uint32_t)to->used;
    to->phase = is_worth_offering(to) ? OFFERED : ATTACHING;
    if (to->phase != OFFERED) return;
    atomic_store_explicit(&to->batch->state, FS_BATCH_OFFERED, memory_order_release);
    fs_mtl_send(to->peer, FS_CHANNEL_OSC_BATCH, &to->ref, sizeof to->ref, NULL, NULL);
    if (!to->may_attach) fs_node_ring_urgently(to->owner);
    to->offered_ns = fs_now_ns();
}

static void finish(courier *to) {
    for (const result *each = to->results; each < to->results + to->result_count; each++) {
        fs_buffer_unpack(&each->into, each->position, each->step->bytes,
                         fs_batch_inbound(each->step));
        fs_datatype_release(each->into.type);
    }
    to->batch->next = 0;
    fs_loans -= to->loans;
    to->used = to->result_count = to->loans = to->calls = 0;
    to->phase = FILLING;
    to->number++;
    LIST_REMOVE(to, link);
}

// Returns whether the batch is back in our hands.
static bool take_back(courier *to) {
    unsigned state = atomic_load_explicit(&to->batch->state, memory_order_acquire);
    if (state != FS_BATCH_OFFERED) {
        to->offers_to_skip = to->backoff = 0;
        return state == FS_BATCH_HELD;
    }
    uint64_t patience_ns =
        (to->backoff ? RARE_PATIENCE_NS : PATIENCE_NS) + (uint64_t)to->calls * PATIENCE_NS / 4;
    if (!to->may_attach || fs_now_ns() - to->offered_ns <= patience_ns ||
        !atomic_compare_exchange_strong_explicit(&to->batch->state, &state, FS_BATCH_HELD,
                                                 memory_order_relaxed, memory_order_relaxed))
        return false;
    to->offers_to_skip = to->backoff = FS_MIN(2 * to->backoff + 1, MAX_OFFERS_SKIPPED);
    return true;
}

// Moves a loaded batch on without waiting, and returns whether it has finished.
static bool advance(courier *to) {
    if (to->phase == FILLING) dispatch(to);
    if (to->phase == OFFERED && !take_back(to)) return false;
    if (to->batch->next < to->used && to->may_attach) {
        to->phase = ATTACHING;
        fs_batch_apply(to->batch, &(fs_osc_reach){to->owner, .by_cma = true}, fs_node.index);
    }
    if (to->batch->next == to->used) {
        finish(to);
        return true;
    }
    if (!to->may_attach) dispatch(to); // the target found the accumulate lock taken
    return false;
}

static bool poll_batches(void) {
    bool worked = false;
    for (courier *to = LIST_FIRST(&loaded), *next; to; to = next) {
        next = LIST_NEXT(to, link);
        worked |= advance(to);
    }
    return worked;
}

static fs_rest arm_batches(void) {
    if (poll_batches()) return FS_REST_NONE;
    return LIST_EMPTY(&loaded) ? FS_REST_SLEEP : FS_REST_NAP;
}

static fs_source source = {.poll = poll_batches, .arm = arm_batches};

static int find_courier(fs_osc_link *link) {
    int owner = fs_job_node_index_of(link->peer);
    if (!couriers) {
        couriers = fs_allocate_zeroed((size_t)fs_node.size, sizeof(courier *));
        fs_progress_add(&source);
    }
    if (!couriers[owner]) {
        void *memory;
        FS_TRY(fs_heap_allocate(sizeof(fs_batch), FS_CACHE_LINE, &memory));
        courier *to = couriers[owner] = FS_NEW(courier);
        to->peer = link->peer;
        to->owner = owner;
        to->may_attach = fs_cma_allowed(owner);
        to->batch = memset(memory, 0, offsetof(fs_batch, entries));
        to->ref = fs_heap_ref_of(memory);
        to->number = 1;
    }
    link->state = couriers[owner];
    return MPI_SUCCESS;
}

static bool has_room(const courier *to, size_t bytes) {
    return to->phase == FILLING && to->used + bytes <= sizeof to->batch->entries &&
           to->result_count < MAX_RESULTS;
}

static FS_NOINLINE void await_room(const courier *to, size_t bytes) {
    FS_WAIT_UNTIL(has_room(to, bytes));
}

FS_ALWAYS_INLINE void *add_entry(courier *to, size_t bytes) {
    if (to->used == 0) LIST_INSERT_HEAD(&loaded, to, link);
    to->used += bytes;
    return to->batch->entries + to->used - bytes;
}

static bool continues_last_put(const courier *to, const fs_osc_step *step) {
    return to->used && step->verb == FS_OSC_PUT && !step->runs && to->put_end == step->address;
}

// Returns where the step's data goes. A put that continues the one before it becomes part of it.
// The target may be caching the batch's lines, so they are written here and never read.
FS_ALWAYS_INLINE char *add_step(courier *to, const fs_osc_step *step, const fs_run *runs) {
    char *data;
    if (continues_last_put(to, step)) {
        data = (char *)(to->last + 1) + to->put_bytes;
        to->last->bytes = to->put_bytes += step->bytes;
        to->used = fs_align_up((size_t)(data + step->bytes - to->batch->entries), 8);
    } else {
        to->last = add_entry(to, fs_batch_entry_bytes(step));
        *to->last = *step;
        if (step->runs) memcpy(fs_batch_runs(to->last), runs, step->runs * sizeof *runs);
        data = (char *)(fs_batch_runs(to->last) + step->runs);
        to->put_bytes = step->bytes;
    }
    to->put_end = step->verb == FS_OSC_PUT && !step->runs ? step->address + step->bytes : 0;
    return data;
}

static size_t issue_step(fs_osc_link *link, const fs_osc_operation *operation, size_t position) {
    courier *to = link->state;
    fs_run runs[FS_OSC_STEP_RUNS];
    size_t limit = operation->verb == FS_OSC_FETCH ? FS_OSC_STEP_BYTES / 2 : FS_OSC_STEP_BYTES;
    fs_osc_step step = fs_osc_step_cut(operation, position, limit, runs);
    await_room(to, fs_batch_entry_bytes(&step));

    char *data = add_step(to, &step, runs);
    size_t outbound = fs_osc_step_outbound(&step);
    if (outbound) fs_buffer_pack(&operation->origin, position, outbound, data);
    link->last = to->number;
    to->calls += fs_osc_verb_is_atomic(step.verb) ? 2 : step.runs > 0;
    if (fs_osc_step_inbound(&step)) {
        to->results[to->result_count++] = (result){to->last, operation->result, position};
        fs_datatype_retain(operation->result.type);
        link->last_local = to->number;
    }
    return step.bytes;
}

static void add_errand(fs_osc_link *link, fs_batch_errand errand) {
    courier *to = link->state;
    *(fs_batch_errand *)add_entry(to, sizeof errand) = errand;
    to->put_end = 0;
    link->last = to->number;
}

static const fs_buffer *local_side(const fs_osc_operation *operation) {
    return operation->verb == FS_OSC_PUT ? &operation->origin : &operation->result;
}

// Whether the kernel can do it as one plain copy.
static bool is_one_copy(const courier *to, const fs_osc_operation *operation) {
    return !fs_osc_verb_is_atomic(operation->verb) && to->may_attach &&
           fs_buffer_is_contiguous(local_side(operation)) &&
           fs_buffer_is_contiguous(&operation->target);
}

// Offers a waiting target the last part of a transfer, and returns how many bytes that is.
static size_t share(fs_osc_link *link, const fs_osc_operation *operation, size_t parts) {
    courier *to = link->state;
    if (to->phase != FILLING) advance(to); // the last share may be done
    if (!has_room(to, sizeof(fs_batch_errand)) || fs_progress_crowded() ||
        !fs_node_is_polling(to->owner))
        return 0;
    uint32_t part =
        (uint32_t)FS_MIN(operation->bytes / parts, UINT32_MAX) & ~(uint32_t)(FS_CACHE_LINE - 1);
    size_t kept = operation->bytes - part;
    uint8_t verb = operation->verb == FS_OSC_PUT ? FS_BATCH_DIRECT_PUT : FS_BATCH_DIRECT_GET;
    uintptr_t remote = (uintptr_t)fs_buffer_start(&operation->target) + kept;
    add_errand(link, (fs_batch_errand){{verb, .bytes = part, .address = remote},
                                       (uintptr_t)fs_buffer_start(local_side(operation)) + kept});
    to->loans++;
    fs_loans++;
    link->last_local = to->number;
    dispatch(to);
    return part;
}

size_t fs_osc_sm_share_mapped(fs_osc_link *link, const fs_osc_operation *operation) {
    if (!link->state && find_courier(link) != MPI_SUCCESS) return 0;
    return is_one_copy(link->state, operation) ? share(link, operation, 4) : 0;
}

static int issue_directly(fs_osc_link *link, const fs_osc_operation *operation) {
    const courier *to = link->state;
    size_t shared = operation->bytes >= SHARED_BYTES ? share(link, operation, 2) : 0;
    return fs_cma_copy(to->owner, operation->verb == FS_OSC_PUT ? FS_CMA_WRITE : FS_CMA_READ,
                       fs_buffer_start(local_side(operation)),
                       (uintptr_t)fs_buffer_start(&operation->target), operation->bytes - shared);
}

static int issue(fs_osc_link *link, FS_UNUSED uintptr_t key, const fs_osc_operation *operation) {
    if (FS_UNLIKELY(!link->state)) FS_TRY(find_courier(link));
    if (operation->bytes >= DIRECT_BYTES && is_one_copy(link->state, operation))
        return issue_directly(link, operation);
    for (size_t position = 0; position < operation->bytes;)
        position += issue_step(link, operation, position);
    return MPI_SUCCESS;
}

static void put(const void *data, size_t bytes, uintptr_t address, fs_osc_link *link,
                FS_UNUSED uintptr_t key) {
    courier *to = link->state;
    fs_osc_step step = {FS_OSC_PUT, FS_OP_REPLACE, .bytes = (uint32_t)bytes, .address = address};
    if (FS_UNLIKELY(!has_room(to, fs_batch_entry_bytes(&step))))
        await_room(to, fs_batch_entry_bytes(&step));
    link->last = to->number;
    fs_osc_copy(add_step(to, &step, NULL), data, bytes);
}

void fs_osc_sm_raise(fs_osc_link *link, _Atomic uint64_t *counter, uintptr_t owners_address) {
    await_room(link->state, sizeof(fs_batch_errand));
    add_errand(link,
               (fs_batch_errand){{FS_BATCH_RAISE, .address = owners_address}, (uintptr_t)counter});
}

static bool is_complete(fs_osc_link *link, uint64_t ticket) {
    return ((const courier *)link->state)->number > ticket;
}

static void flush(fs_osc_link *link, FS_UNUSED uint64_t ticket) { advance(link->state); }

static int query(const void *subject) {
    const fs_osc_subject *window = subject;
    return window && window->spans_nodes ? fs_decline("the window spans several nodes") : PRIORITY;
}

static int open_sm(void) {
    fs_mtl_listen(FS_CHANNEL_OSC_BATCH, fs_batch_take_offer);
    return MPI_SUCCESS;
}

static void close_sm(void) {
    fs_batch_forget_origins();
    if (!couriers) return;
    fs_progress_remove(&source);
    for (int owner = 0; owner < fs_node.size; owner++) free(couriers[owner]);
    free(couriers);
    couriers = NULL;
    LIST_INIT(&loaded);
}

const fs_osc_component fs_osc_sm = {
    .base = {"sm", "shared memory and cross-memory attach; always used within a node", query},
    .issue = issue,
    .put = put,
    .flush = flush,
    .is_complete = is_complete,
    .open = open_sm,
    .close = close_sm,
};

// Memory on this node that is not mapped here, such as a window on malloc'd memory. Operations
// become entries in batches, unless the kernel is quicker at copying them directly.
#include "boot/boot.h"
#include "core/agent.h"
#include "core/wait.h"
#include "osc/sm/direct.h"
#include "osc/sm/offer.h"
#include "osc/sm/queue.h"

enum { PRIORITY = 100 };

static FS_NOINLINE void await_room(fs_batch_queue *queue, size_t entry_bytes) {
    FS_WAIT_TO_TAKE(fs_batch_queue_make_room(queue, entry_bytes));
}

// Returns the queue's batch, once that has room.
FS_ALWAYS_INLINE fs_batch_record *reserve(fs_osc_link *link, size_t entry_bytes) {
    fs_batch_queue *queue = link->state;
    if (FS_UNLIKELY(!fs_batch_queue_has_room(queue, entry_bytes))) await_room(queue, entry_bytes);
    link->last = queue->opened;
    return queue->filling;
}

// The most that align_data adds.
FS_ALWAYS_INLINE size_t padding_for(size_t data_bytes) {
    return data_bytes >= FS_BATCH_BULK_BYTES ? FS_CACHE_LINE : 0;
}

// Pads the batch so that bulk data, behind the next entry's fragment, starts on a cache line.
FS_ALWAYS_INLINE void align_data(fs_batch_queue *queue, size_t data_bytes) {
    if (!padding_for(data_bytes)) return;
    size_t data_at = sizeof(fs_batch) + queue->filling->used + sizeof(fs_fragment);
    size_t padding = fs_align_up(data_at, FS_CACHE_LINE) - data_at;
    if (padding)
        memcpy(fs_batch_queue_add(queue, padding),
               &(fs_fragment){FS_BATCH_PADDING, .bytes = (uint32_t)padding},
               offsetof(fs_fragment, address));
}

// Returns where the data goes. A put that continues the one before it becomes part of it.
FS_ALWAYS_INLINE char *add_put(fs_osc_link *link, uintptr_t address, size_t bytes) {
    fs_batch_queue *queue = link->state;
    size_t entry_bytes = sizeof(fs_fragment) + fs_align_up(bytes, 8);
    fs_batch_record *batch = reserve(link, entry_bytes + padding_for(bytes));
    if (queue->last_put.end != address) {
        align_data(queue, bytes);
        queue->last_put.fragment = fs_batch_queue_add(queue, sizeof(fs_fragment));
        *queue->last_put.fragment = (fs_fragment){FS_OSC_PUT, FS_OP_REPLACE, .address = address};
        queue->last_put.bytes = 0;
        batch->blocks++;
    }
    char *data = (char *)(queue->last_put.fragment + 1) + queue->last_put.bytes;
    queue->last_put.fragment->bytes = queue->last_put.bytes += (uint32_t)bytes;
    queue->last_put.end = address + bytes;
    batch->used = fs_align_up((size_t)(data + bytes - batch->shared->entries), 8);
    batch->bytes += bytes;
    return data;
}

static size_t list_bytes(const fs_block_list *list) {
    return list->offsets ? fs_encoded_list_bytes(list->count, list->length) : 0;
}

// Returns the entry, with everything but its outbound data.
FS_ALWAYS_INLINE char *add_fragment(fs_osc_link *link, const fs_fragment *fragment,
                                    const fs_stretch *blocks) {
    fs_batch_queue *queue = link->state;
    size_t layout_at = fs_batch_layout_at(fragment), list_at = layout_at + fragment->layout_bytes;
    size_t entry_bytes = list_at + (fragment->layout_bytes ? list_bytes(&blocks->layout.list) : 0);
    fs_batch_record *batch = reserve(link, entry_bytes + padding_for(fragment->bytes));
    align_data(queue, fragment->bytes);
    char *entry = fs_batch_queue_add(queue, entry_bytes);
    *(fs_fragment *)entry = *fragment;
    if (fragment->layout_bytes) fs_encode_layout(blocks, (fs_encoded_layout *)(entry + layout_at));
    if (entry_bytes > list_at)
        fs_encode_list(&blocks->layout.list, (fs_encoded_list *)(entry + list_at));
    size_t passes = fs_osc_verb_is_atomic(fragment->verb) ? 2 : 1; // a read, and then a write
    batch->blocks += passes * (fragment->layout_bytes ? fs_stretch_blocks(blocks) : 1);
    batch->bytes += passes * fragment->bytes;
    if (fragment->layout_bytes || fragment->verb != FS_OSC_GET) batch->calls += passes;
    return entry;
}

FS_ALWAYS_INLINE void expect_result(fs_osc_link *link, const fs_fragment *fragment, char *entry,
                                    size_t position, fs_buffer into) {
    fs_batch_result *result = fs_batch_add_result(((fs_batch_queue *)link->state)->filling);
    *result =
        (fs_batch_result){entry + fs_batch_inbound_at(fragment), fragment->bytes, position, into};
    fs_datatype_retain(into.type);
    link->last_local = link->last;
}

static void pack(const fs_osc_link *link, const fs_buffer *origin, size_t position, size_t bytes,
                 char *data) {
    bool is_staged =
        bytes >= FS_BATCH_BULK_BYTES && fs_buffer_block_bytes(origin) < FS_BATCH_BULK_BYTES;
    fs_buffer_pack(origin, position, bytes, is_staged ? link->context->scratch : data);
    if (is_staged) fs_copy(data, link->context->scratch, bytes);
}

static size_t issue_fragment(fs_osc_link *link, const fs_osc_operation *operation,
                             size_t position) {
    size_t limit =
        operation->verb == FS_OSC_FETCH ? FS_BATCH_FRAGMENT_BYTES / 2 : FS_BATCH_FRAGMENT_BYTES;
    fs_stretch blocks;
    fs_fragment fragment =
        fs_fragment_cut(operation, position, limit, fs_stretch_slice_tightly, &blocks);
    if (fragment.verb == FS_OSC_PUT && !fragment.layout_bytes) {
        pack(link, &operation->origin, position, fragment.bytes,
             add_put(link, fragment.address, fragment.bytes));
        return fragment.bytes;
    }
    char *entry = add_fragment(link, &fragment, &blocks);
    pack(link, &operation->origin, position, fs_fragment_outbound(&fragment),
         entry + sizeof fragment);
    if (fs_osc_fetches(fragment.verb))
        expect_result(link, &fragment, entry, position, operation->result);
    return fragment.bytes;
}

static int issue_fragments(fs_osc_link *link, const fs_osc_operation *operation) {
    for (size_t position = 0; position < operation->bytes;)
        position += issue_fragment(link, operation, position);
    return MPI_SUCCESS;
}

static fs_copy_choices *choices_of(fs_batch_queue *queue) {
    if (!queue->choices) queue->choices = FS_NEW(fs_copy_choices);
    return queue->choices;
}

// Two copies through a batch keep both cores busy, and win if those share a cache. One copy by the
// kernel wins if they are far apart, or if system calls are cheap.
static int issue_by_faster_way(fs_osc_link *link, const fs_osc_operation *operation) {
    static int (*const ways[])(fs_osc_link *, const fs_osc_operation *) = {issue_fragments,
                                                                           fs_direct_issue};
    fs_batch_queue *queue = link->state;
    if (!fs_batch_queue_is_attended(queue)) return fs_direct_issue(link, operation);
    unsigned size = fs_choice_size(operation->bytes, FS_DIRECT_BYTES);
    fs_choice *choice = &choices_of(queue)->batch_or_direct[operation->verb][size];
    fs_turn turn = fs_choice_next(choice, operation->target.base);
    if (!turn.is_trial) return ways[turn.way](link, operation);
    fs_batch_queue_drain(queue);
    uint64_t start_ns = fs_now_ns();
    FS_TRY(ways[turn.way](link, operation));
    fs_batch_queue_drain(queue);
    fs_choice_report(choice, turn.way, fs_now_ns() - start_ns, operation->bytes);
    return MPI_SUCCESS;
}

static int open_link(fs_osc_link *link) {
    fs_batch_queue *queue;
    FS_TRY(fs_batch_queue_to(link->context, fs_job_node_index_of(link->peer), &queue));
    link->state = queue;
    return MPI_SUCCESS;
}

// A target that is waiting anyway may take the last quarter: it needs the kernel's slower copy.
static void copy_large(fs_osc_link *link, uintptr_t shift, const fs_osc_operation *operation) {
    fs_batch_queue *queue = link->state;
    unsigned size = fs_choice_size(operation->bytes, FS_OSC_LARGE_BYTES);
    fs_choice *choice = &choices_of(queue)->alone_or_shared[operation->verb][size];
    bool may_share = fs_direct_suits(link, operation) && fs_direct_may_share(link, operation);
    fs_turn turn = may_share ? fs_choice_next(choice, operation->target.base) : (fs_turn){0};
    uint64_t start_ns = turn.is_trial ? fs_now_ns() : 0;
    size_t shared = turn.way ? fs_direct_share(link, operation, 4) : 0;
    fs_suspension lock = fs_context_suspend();
    fs_osc_copy_mapped(operation, shift, operation->bytes - shared);
    fs_context_resume(lock);
    if (shared) fs_batch_queue_drain(queue);
    if (turn.is_trial) fs_choice_report(choice, turn.way, fs_now_ns() - start_ns, operation->bytes);
}

static int issue(fs_osc_link *link, FS_UNUSED uintptr_t key, const fs_osc_operation *operation) {
    return fs_direct_suits(link, operation) ? issue_by_faster_way(link, operation)
                                            : issue_fragments(link, operation);
}

static void issue_small_put(const void *data, size_t bytes, uintptr_t address, fs_osc_link *link,
                            FS_UNUSED uintptr_t key) {
    fs_copy(add_put(link, address, bytes), data, bytes);
}

FS_ALWAYS_INLINE void add_small(fs_osc_link *link, fs_osc_verb verb, fs_fragment fragment,
                                const void *outbound, void *inbound) {
    fragment.verb = (uint8_t)verb;
    fragment.layout_bytes = 0;
    char *entry = add_fragment(link, &fragment, NULL);
    if (fs_osc_fetches(verb))
        expect_result(link, &fragment, entry, 0, fs_buffer_of_bytes(inbound, fragment.bytes));
    if (fs_osc_sends(verb, fragment.op)) fs_copy(entry + sizeof fragment, outbound, fragment.bytes);
}

// An entry's sizes follow from its verb, so each verb is compiled apart.
static void issue_small(fs_osc_link *link, fs_fragment fragment, const void *outbound,
                        void *inbound) {
    if (fragment.verb == FS_OSC_ACCUMULATE)
        add_small(link, FS_OSC_ACCUMULATE, fragment, outbound, inbound);
    else if (fragment.verb == FS_OSC_GET)
        add_small(link, FS_OSC_GET, fragment, outbound, inbound);
    else
        add_small(link, FS_OSC_FETCH, fragment, outbound, inbound);
}

static void issue_raise(fs_osc_link *link, _Atomic uint64_t *counter, uintptr_t owners_address) {
    reserve(link, sizeof(fs_batch_copy));
    *(fs_batch_copy *)fs_batch_queue_add(link->state, sizeof(fs_batch_copy)) =
        (fs_batch_copy){{FS_BATCH_RAISE, .address = owners_address}, (uintptr_t)counter};
}

static bool is_complete(fs_osc_link *link, uint64_t sequence) {
    return ((const fs_batch_queue *)link->state)->finished >= sequence;
}

static void flush(fs_osc_link *link, FS_UNUSED uint64_t sequence) {
    fs_batch_queue_submit(link->state);
}

static int query(const void *subject) {
    const fs_osc_subject *window = subject;
    return window && window->spans_nodes ? fs_decline("the window spans several nodes") : PRIORITY;
}

static fs_rest arm_offers(void) { return fs_offers_are_waiting() ? FS_REST_NONE : FS_REST_SLEEP; }

static fs_source offers = {.poll = fs_offers_serve, .arm = arm_offers};
static bool takes_offers;

static void serve_neighbours(void) {
    if (!takes_offers) fs_progress_add(&offers);
    takes_offers = true;
}

static int serve_neighbours_by_agent(void) { return fs_agent_put_on_call(fs_offers_serve); }

static void close_sm(void) {
    if (takes_offers) fs_progress_remove(&offers);
    takes_offers = false;
    fs_agent_take_off_call();
    fs_offers_finalize();
    fs_batch_queues_finalize();
}

const fs_osc_node_component fs_osc_sm = {
    .component =
        {
            .base = {"sm", "shared memory and cross-memory attach; always used within a node",
                     query},
            .capabilities = {.has_contexts = true},
            .issue = issue,
            .issue_small_put = issue_small_put,
            .issue_small = issue_small,
            .flush = flush,
            .is_complete = is_complete,
            .open_link = open_link,
            .close = close_sm,
        },
    .serve_neighbours = serve_neighbours,
    .serve_neighbours_by_agent = serve_neighbours_by_agent,
    .issue_raise = issue_raise,
    .copy_large = copy_large,
};

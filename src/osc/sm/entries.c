#include "osc/sm/entries.h"

#include "core/in_flight.h"
#include "core/wait.h"
#include "osc/sm/queue.h"

// ---- Room in a batch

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

static size_t list_bytes(const fs_block_list *list) {
    return list->offsets ? fs_encoded_list_bytes(list->count, list->length) : 0;
}

// The end of an entry: the fragment's layout, if it has one, and that layout's list.
FS_ALWAYS_INLINE size_t blocks_bytes(const fs_fragment *fragment, const fs_stretch *blocks) {
    return fragment->layout_bytes ? fragment->layout_bytes + list_bytes(&blocks->layout.list) : 0;
}

FS_ALWAYS_INLINE void write_blocks(char *room, const fs_fragment *fragment,
                                   const fs_stretch *blocks) {
    if (!fragment->layout_bytes) return;
    fs_encode_layout(blocks, (fs_encoded_layout *)room);
    if (blocks->layout.list.offsets)
        fs_encode_list(&blocks->layout.list, (fs_encoded_list *)(room + fragment->layout_bytes));
}

FS_ALWAYS_INLINE void add_cma_cost(fs_batch_record *batch, const fs_fragment *fragment,
                                   const fs_stretch *blocks) {
    size_t passes = fs_osc_verb_is_atomic(fragment->verb) ? 2 : 1; // a read, and then a write
    batch->blocks += passes * (fragment->layout_bytes ? fs_stretch_blocks(blocks) : 1);
    batch->bytes += passes * fragment->bytes;
    if (fragment->layout_bytes || fragment->verb != FS_OSC_GET) batch->calls += passes;
}

// ---- Entries that carry their data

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

// Returns the entry, with everything but its outbound data.
FS_ALWAYS_INLINE char *add_fragment(fs_osc_link *link, const fs_fragment *fragment,
                                    const fs_stretch *blocks) {
    fs_batch_queue *queue = link->state;
    size_t layout_at = fs_batch_layout_at(fragment);
    size_t entry_bytes = layout_at + blocks_bytes(fragment, blocks);
    fs_batch_record *batch = reserve(link, entry_bytes + padding_for(fragment->bytes));
    align_data(queue, fragment->bytes);
    char *entry = fs_batch_queue_add(queue, entry_bytes);
    *(fs_fragment *)entry = *fragment;
    write_blocks(entry + layout_at, fragment, blocks);
    add_cma_cost(batch, fragment, blocks);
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

static size_t add_with_data(fs_osc_link *link, const fs_osc_operation *operation, size_t position) {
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

void fs_entries_add_with_data(fs_osc_link *link, const fs_osc_operation *operation) {
    for (size_t position = 0; position < operation->bytes;)
        position += add_with_data(link, operation, position);
}

// ---- Entries that refer to their data

// A smaller fragment does not repay the system call.
enum { REFERENCE_BYTES = 12 * 1024 };

bool fs_entries_can_refer(const fs_osc_link *link, const fs_osc_operation *operation) {
    const fs_batch_queue *queue = link->state;
    bool is_one_way =
        fs_osc_sends(operation->verb, operation->op) != fs_osc_fetches(operation->verb);
    return operation->bytes >= REFERENCE_BYTES && is_one_way && queue->may_attach &&
           !queue->has_been_refused && fs_buffer_is_contiguous(fs_osc_local_side(operation));
}

static size_t add_reference(fs_osc_link *link, const fs_osc_operation *operation, size_t position) {
    bool is_staged =
        fs_osc_verb_is_atomic(operation->verb) || !fs_buffer_is_contiguous(&operation->target);
    size_t limit = is_staged ? FS_CONTEXT_SCRATCH_BYTES : 1024 * FS_MIB;
    fs_stretch blocks;
    fs_fragment fragment =
        fs_fragment_cut(operation, position, limit, fs_stretch_slice_tightly, &blocks);
    if (fragment.bytes < REFERENCE_BYTES) return add_with_data(link, operation, position);

    size_t entry_bytes = sizeof(fs_batch_reference) + blocks_bytes(&fragment, &blocks);
    fs_batch_record *batch = reserve(link, entry_bytes);
    fs_batch_reference *entry = fs_batch_queue_add(link->state, entry_bytes);
    uintptr_t data = (uintptr_t)fs_buffer_start(fs_osc_local_side(operation)) + position;
    *entry = (fs_batch_reference){FS_BATCH_REFERENCE, fragment, data};
    write_blocks((char *)(entry + 1), &fragment, &blocks);
    add_cma_cost(batch, &fragment, &blocks);
    batch->buffers_in_flight++;
    fs_in_flight_add(1);
    link->last_local = link->last;
    return fragment.bytes;
}

void fs_entries_add_references(fs_osc_link *link, const fs_osc_operation *operation,
                               size_t position) {
    while (position < operation->bytes) position += add_reference(link, operation, position);
    fs_batch_queue_submit(link->state);
}

// ---- Small operations

void fs_entries_add_small_put(const void *data, size_t bytes, uintptr_t address, fs_osc_link *link,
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
void fs_entries_add_small(fs_osc_link *link, fs_fragment fragment, const void *outbound,
                          void *inbound) {
    if (fragment.verb == FS_OSC_ACCUMULATE)
        add_small(link, FS_OSC_ACCUMULATE, fragment, outbound, inbound);
    else if (fragment.verb == FS_OSC_GET)
        add_small(link, FS_OSC_GET, fragment, outbound, inbound);
    else
        add_small(link, FS_OSC_FETCH, fragment, outbound, inbound);
}

void fs_entries_add_raise(fs_osc_link *link, _Atomic uint64_t *counter, uintptr_t owners_address) {
    reserve(link, sizeof(fs_batch_raise));
    *(fs_batch_raise *)fs_batch_queue_add(link->state, sizeof(fs_batch_raise)) =
        (fs_batch_raise){FS_BATCH_RAISE, owners_address, (uintptr_t)counter};
}

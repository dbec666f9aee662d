#include "fabric/ofi/rma.h"

#include "core/in_flight.h"
#include "core/memcheck.h"

#include <stdlib.h>

enum {
    MOST_PENDING = 256,
    // Less than this is cheaper to copy than to register, and frees the origin's buffer at once.
    LEAST_IN_PLACE_BYTES = 4 * 1024,
    GATHERED_BYTES = 8 * 1024,
    // Providers count some lengths in 32 bits, whatever they report. And the end of each request is
    // a sign of the peer's life, even on a slow link.
    LARGEST_REQUEST = 16 * 1024 * 1024,
};

typedef struct fs_ofi_rma {
    fs_ofi_request request;
    fs_ofi_queue *queue;
    uint64_t number;
    size_t capacity; // of `request.local`
    bool is_in_place;
    // Where each block goes that is fetched into the pool; `into.type` is NULL if nowhere.
    struct landing {
        fs_buffer into;
        size_t position;
    } landings[FS_OFI_MOST_BLOCKS];
    TAILQ_ENTRY(fs_ofi_rma) in_queue;
} rma;

// ---- The queue

void fs_ofi_queue_init(fs_ofi_queue *queue, fs_ofi_peer *peer) {
    *queue = (fs_ofi_queue){peer};
    TAILQ_INIT(&queue->pending);
}

void fs_ofi_queue_push(fs_ofi_queue *queue) {
    rma *gathered = queue->gathering;
    if (!gathered) return;
    queue->gathering = NULL;
    fs_ofi_request *request = &gathered->request;
    if (!gathered->is_in_place)
        fs_slabs_trim(&fs_ofi_pool.slabs, request->local, gathered->capacity, request->bytes);
    fs_ofi_submit(request);
}

bool fs_ofi_queue_has_reached(const fs_ofi_queue *queue, uint64_t number) {
    return TAILQ_EMPTY(&queue->pending) || TAILQ_FIRST(&queue->pending)->number > number;
}

bool fs_ofi_queue_keeps_order(const fs_ofi_queue *queue) {
    return queue->pending_count == 0 ||
           (fs_ofi_provider.orders_writes && queue->pending_fetches == 0 && !queue->gathering);
}

// ---- The life of a request

static void land(const rma *fetched) {
    const fs_ofi_request *request = &fetched->request;
    const char *data = request->local;
    for (size_t i = 0; i < request->block_count; data += request->blocks[i++].len) {
        const struct landing *landing = &fetched->landings[i];
        if (!landing->into.type) continue;
        fs_buffer_unpack(&landing->into, landing->position, request->blocks[i].len, data);
        fs_datatype_release(landing->into.type);
    }
}

static void finish(fs_ofi_request *request) {
    rma *done = FS_CONTAINER(request, rma, request);
    fs_ofi_queue *queue = done->queue;
    if (done->is_in_place) {
        if (request->registration) fs_registration_release(request->registration);
        fs_in_flight_remove(1);
    } else {
        land(done);
        fs_slabs_return(&fs_ofi_pool.slabs, request->local);
    }
    TAILQ_REMOVE(&queue->pending, done, in_queue);
    queue->pending_fetches -= request->verb != FS_OFI_WRITE;
    free(done);
    if (--queue->pending_count == 1) fs_ofi_queue_push(queue);
}

static rma *start(fs_ofi_queue *queue, fs_ofi_verb verb, char *local, size_t capacity,
                  fs_registration *registration) {
    rma *made = queue->gathering = fs_allocate(sizeof *made);
    *made = (rma){{.verb = verb,
                   .peer = queue->peer,
                   .local = local,
                   .registration = registration,
                   .awaits_delivery = true,
                   .done = finish},
                  queue,
                  ++queue->issued,
                  capacity};
    TAILQ_INSERT_TAIL(&queue->pending, made, in_queue);
    queue->pending_count++;
    queue->pending_fetches += verb != FS_OFI_WRITE;
    return made;
}

// These two return NULL if there is no room yet.
static rma *start_in_pool(fs_ofi_queue *queue, fs_ofi_verb verb, size_t capacity) {
    if (queue->pending_count == MOST_PENDING || !fs_slabs_make_room(&fs_ofi_pool.slabs, capacity))
        return NULL;
    return start(queue, verb, fs_slabs_take(&fs_ofi_pool.slabs, capacity), capacity,
                 fs_ofi_pool.registration);
}

static rma *start_in_place(const fs_ofi_transfer *transfer, size_t position) {
    if (transfer->queue->pending_count == MOST_PENDING) return NULL;
    fs_registration *registration = transfer->registration;
    rma *made = start(transfer->queue, transfer->verb, fs_buffer_start(transfer->local) + position,
                      FS_MIN(fs_ofi_provider.info->ep_attr->max_msg_size, LARGEST_REQUEST),
                      registration ? fs_registration_retain(registration) : NULL);
    made->is_in_place = true;
    fs_in_flight_add(1);
    return made;
}

static void land_at(rma *fetch, size_t block, const fs_buffer *into, size_t position) {
    fetch->landings[block] = (struct landing){*into, position};
    fs_datatype_retain(into->type);
}

// ---- Transfers

// Memcheck does not see what a device or another process stores.
void fs_ofi_transfer_begin(fs_ofi_transfer *transfer, size_t bytes, bool may_register) {
    transfer->is_alone = transfer->queue->pending_count == 0;
    if (bytes < LEAST_IN_PLACE_BYTES || !fs_buffer_is_contiguous(transfer->local) ||
        fs_memcheck_is_on)
        return;
    if (fs_ofi_provider.pins_memory && may_register)
        transfer->registration = fs_ofi_borrow(fs_buffer_start(transfer->local), bytes,
                                               transfer->verb == FS_OFI_READ ? FS_FOR_WRITING : 0);
    transfer->is_in_place = transfer->registration || !fs_ofi_provider.pins_memory;
    // A wait for room gives up the lock, and another thread might then move the buffer's pages.
    if (transfer->is_in_place) fs_in_flight_add(1);
}

// What is gathering always has company, whose end will push it.
void fs_ofi_transfer_end(const fs_ofi_transfer *transfer) {
    if (transfer->is_alone || transfer->is_in_place || transfer->queue->pending_count == 1)
        fs_ofi_queue_push(transfer->queue);
    if (transfer->registration) fs_registration_release(transfer->registration);
    if (transfer->is_in_place) fs_in_flight_remove(1);
}

static bool continues_last_block(const fs_ofi_request *request, const struct fi_rma_iov *block) {
    if (request->verb != FS_OFI_WRITE || request->block_count == 0) return false;
    const struct fi_rma_iov *last = &request->blocks[request->block_count - 1];
    return last->key == block->key && last->addr + last->len == block->addr;
}

static bool can_join(const rma *open, const fs_ofi_transfer *transfer, size_t position,
                     const struct fi_rma_iov *block) {
    const fs_ofi_request *request = &open->request;
    size_t most_blocks = FS_MIN(fs_ofi_provider.info->tx_attr->rma_iov_limit, FS_OFI_MOST_BLOCKS);
    if (request->verb != transfer->verb || open->is_in_place != transfer->is_in_place ||
        block->len > open->capacity - request->bytes ||
        (request->block_count >= most_blocks && !continues_last_block(request, block)))
        return false;
    return !open->is_in_place ||
           (request->registration == transfer->registration &&
            request->local + request->bytes == fs_buffer_start(transfer->local) + position);
}

static void join(rma *open, const fs_ofi_transfer *transfer, size_t position,
                 struct fi_rma_iov block) {
    fs_ofi_request *request = &open->request;
    if (!open->is_in_place) {
        char *room = request->local + request->bytes;
        if (transfer->verb == FS_OFI_WRITE)
            fs_buffer_pack(transfer->local, position, block.len, room);
        else
            land_at(open, request->block_count, transfer->local, position);
        fs_memcheck_define(room, block.len);
    }
    if (continues_last_block(request, &block))
        request->blocks[request->block_count - 1].len += block.len;
    else
        request->blocks[request->block_count++] = block;
    request->bytes += block.len;
}

size_t fs_ofi_transfer_move(const fs_ofi_transfer *transfer, uintptr_t address, size_t position,
                            size_t bytes) {
    fs_ofi_queue *queue = transfer->queue;
    struct fi_rma_iov block = {address - transfer->key.base, bytes, transfer->key.key};
    rma *open = queue->gathering;
    if (!open || !can_join(open, transfer, position, &block)) {
        fs_ofi_queue_push(queue);
        open = transfer->is_in_place
                   ? start_in_place(transfer, position)
                   : start_in_pool(queue, transfer->verb,
                                   FS_MIN(FS_MAX(bytes, GATHERED_BYTES), FS_SLAB_BYTES));
        if (!open) return 0;
        open->request.awaits_delivery = !transfer->skips_delivery;
        block.len = FS_MIN(bytes, open->capacity);
    }
    join(open, transfer, position, block);
    if (open->request.bytes == open->capacity) fs_ofi_queue_push(queue);
    return block.len;
}

// ---- Atomics. Each one fetches, so that it has taken effect when it is done.

bool fs_ofi_try_atomic(fs_ofi_queue *queue, fs_ofi_atomic_kind kind, uintptr_t address,
                       fs_ofi_key key, fs_ofi_atomic_words operands, void *result) {
    fs_ofi_queue_push(queue);
    rma *atomic = start_in_pool(queue, FS_OFI_ATOMIC, sizeof operands);
    if (!atomic) return false;
    fs_ofi_request *request = &atomic->request;
    memcpy(request->local, &operands, sizeof operands);
    request->bytes = sizeof operands;
    request->atomic = kind;
    request->blocks[request->block_count++] =
        (struct fi_rma_iov){address - key.base, sizeof(uint64_t), key.key};
    fs_buffer into = fs_buffer_of_bytes(result, sizeof(uint64_t));
    if (result) land_at(atomic, 0, &into, 0);
    fs_ofi_queue_push(queue);
    return true;
}

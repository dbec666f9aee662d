#include "osc/sm/pool.h"

#include "core/in_flight.h"
#include "core/memcheck.h"

#include <stdlib.h>

// Large batches carry streams. Small ones let a rank gather a few operations for each of many
// targets. Pages are touched only as they are used.
enum {
    LARGE_UNITS = 33,
    LARGE_BATCHES = 16,
    SMALL_BATCHES = 128,
    BATCHES = LARGE_BATCHES + SMALL_BATCHES,
    PROBE_UNITS = sizeof(fs_hand_back_probe) / FS_BATCH_UNIT,
    UNITS = PROBE_UNITS + LARGE_BATCHES * LARGE_UNITS + SMALL_BATCHES,
    SMALL_CAPACITY = FS_BATCH_UNIT - sizeof(fs_batch),
    BATCHES_PER_PROBE = 64,
};

_Static_assert((int)UNITS < FS_BATCH_PLACES, "an offer can name every batch");
_Static_assert(LARGE_UNITS *FS_BATCH_UNIT <= UINT16_MAX, "a batch can count its bytes");
_Static_assert(sizeof(fs_batch) + sizeof(fs_fragment) + FS_BATCH_FRAGMENT_BYTES +
                       2 * FS_CACHE_LINE + FS_ENCODED_LAYOUT_MAX + FS_ENCODED_LIST_MAX <=
                   LARGE_UNITS * FS_BATCH_UNIT,
               "any entry fits a large batch, with its padding");

static void shelve(fs_batch_pool *pool, fs_batch_record *batch) {
    fs_batch_shelf *home = batch->capacity > SMALL_CAPACITY ? &pool->large : &pool->small;
    STAILQ_INSERT_HEAD(&home->batches, batch, link);
    home->count++;
}

int fs_batch_pool_open(fs_batch_pool *pool, fs_heap_ref *shared) {
    fs_heap_block block;
    FS_TRY(fs_heap_allocate(UNITS * FS_BATCH_UNIT, FS_BATCH_UNIT, &block));
    *shared = fs_heap_ref_of(block.base);
    *pool = (fs_batch_pool){fs_allocate_zeroed(BATCHES, sizeof *pool->records),
                            {STAILQ_HEAD_INITIALIZER(pool->small.batches)},
                            {STAILQ_HEAD_INITIALIZER(pool->large.batches)},
                            block.base};
    for (unsigned i = 0, place = PROBE_UNITS; i < BATCHES; i++) {
        unsigned units = i < LARGE_BATCHES ? LARGE_UNITS : 1;
        pool->records[i] = (fs_batch_record){fs_batch_at(block.base, place), place,
                                             units * FS_BATCH_UNIT - sizeof(fs_batch)};
        shelve(pool, &pool->records[i]);
        place += units;
    }
    return MPI_SUCCESS;
}

// The shared memory goes with the heap.
void fs_batch_pool_close(fs_batch_pool *pool) {
    for (size_t i = 0; i < BATCHES; i++) free(pool->records[i].results);
    free(pool->records);
}

fs_batch_record *fs_batch_take(fs_batch_pool *pool, size_t entry_bytes, bool expects_more) {
    unsigned kept_back = expects_more || pool->small.count == 0 ? 0 : LARGE_BATCHES / 2;
    bool is_large = entry_bytes > SMALL_CAPACITY || pool->large.count > kept_back;
    fs_batch_shelf *from = is_large ? &pool->large : &pool->small;
    fs_batch_record *batch = STAILQ_FIRST(&from->batches);
    if (!batch) return NULL;
    STAILQ_REMOVE_HEAD(&from->batches, link);
    from->count--;
    return batch;
}

fs_batch_result *fs_batch_add_result(fs_batch_record *batch) {
    if (batch->result_count == batch->result_capacity) {
        batch->result_capacity = FS_MAX(2 * batch->result_capacity, 4);
        batch->results =
            fs_reallocate(batch->results, batch->result_capacity, sizeof *batch->results);
    }
    return &batch->results[batch->result_count++];
}

void fs_batch_seal(fs_batch_pool *pool, fs_batch_record *batch, fs_hand_back_choice *choice) {
    fs_batch *shared = batch->shared;
    atomic_store_explicit(&shared->state, FS_BATCH_PENDING, memory_order_relaxed);
    atomic_store_explicit(&shared->successor, 0, memory_order_relaxed);
    shared->next = 0;
    shared->is_refused = false;
    shared->used = (uint16_t)batch->used;
    shared->hands_back = choice->pays && batch->result_count == 0;
    bool probes = batch->used > SMALL_CAPACITY && !pool->probe_carrier &&
                  choice->batches++ % BATCHES_PER_PROBE == 0;
    shared->asks_for_probe = probes;
    if (!probes) return;
    pool->probe_carrier = batch;
    fs_hand_back_probe_write(pool->probe);
}

void fs_batch_finish(fs_batch_pool *pool, fs_batch_record *batch, fs_hand_back_choice *choice) {
    if (batch == pool->probe_carrier) {
        if (!batch->shared->asks_for_probe) choice->pays = fs_hand_back_pays(pool->probe);
        pool->probe_carrier = NULL;
    }
    for (size_t i = 0; i < batch->result_count; i++) {
        const fs_batch_result *result = &batch->results[i];
        fs_memcheck_define(result->data, result->bytes);
        fs_buffer_unpack(&result->into, result->position, result->bytes, result->data);
        if (choice->pays) fs_hand_back(result->data, result->bytes);
        fs_datatype_release(result->into.type);
    }
    fs_in_flight_remove(batch->buffers_in_flight);
    batch->used = batch->calls = batch->blocks = batch->bytes = batch->result_count =
        batch->buffers_in_flight = 0;
    shelve(pool, batch);
}

// A context's batches. There is a fixed number of them, however many targets it has.
#ifndef FS_OSC_SM_POOL_H
#define FS_OSC_SM_POOL_H

#include "osc/sm/batch.h"

#include <sys/queue.h>

// Where an entry's inbound data goes once the batch is done.
typedef struct {
    char *data;
    size_t bytes, position;
    fs_buffer into;
} fs_batch_result;

// What the origin keeps about a batch. The target may be caching the batch's own lines, so those
// are written and never read back.
typedef struct fs_batch_record {
    fs_batch *shared;
    unsigned place;
    size_t capacity, used;
    // What cross-memory attach would take. A row of contiguous puts or gets counts as no call.
    size_t calls, blocks, bytes;
    unsigned buffers_in_flight;
    fs_batch_result *results;
    size_t result_count, result_capacity;
    STAILQ_ENTRY(fs_batch_record) link; // in the pool, or in a queue
} fs_batch_record;

typedef struct {
    STAILQ_HEAD(, fs_batch_record) batches; // the last one used comes first
    unsigned count;
} fs_batch_shelf;

typedef struct {
    fs_batch_record *records;
    fs_batch_shelf small, large;
    fs_hand_back_probe *probe;
    const fs_batch_record *probe_carrier; // or NULL
} fs_batch_pool;

// Under the engine lock. *shared tells the node's other ranks where it is.
int fs_batch_pool_open(fs_batch_pool *pool, fs_heap_ref *shared);
void fs_batch_pool_close(fs_batch_pool *pool);

// An empty batch with room for an entry of this size, or NULL for now. The last few large batches
// are kept for large entries, and for a caller who has just filled one and so `expects_more`.
fs_batch_record *fs_batch_take(fs_batch_pool *pool, size_t entry_bytes, bool expects_more);
// The caller fills it in, and retains its datatype.
fs_batch_result *fs_batch_add_result(fs_batch_record *batch);

// Whether to hand back the lines of the batches for one target.
typedef struct {
    bool pays;
    unsigned batches;
} fs_hand_back_choice;

// Ends the filling of a batch.
void fs_batch_seal(fs_batch_pool *pool, fs_batch_record *batch, fs_hand_back_choice *choice);
// Delivers the results of a batch that has been carried out, and takes it back.
void fs_batch_finish(fs_batch_pool *pool, fs_batch_record *batch, fs_hand_back_choice *choice);

#endif

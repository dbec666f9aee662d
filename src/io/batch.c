#include "io/batch.h"

#include <stdlib.h>

// Copying this much costs about as much as another system call.
enum { LARGEST_GAP = 4096 };

void fs_batch_destroy(fs_batch *batch) {
    free(batch->transfers);
    free(batch->vectors);
    free(batch->gap);
}

static void append(fs_batch *batch, void *memory, size_t bytes) {
    batch->vectors[batch->vector_count++] = (struct iovec){memory, bytes};
    batch->transfers[batch->transfer_count - 1].count++;
}

bool fs_batch_add(fs_batch *batch, off_t offset, void *memory, size_t bytes) {
    if (!batch->transfers) {
        batch->transfers = fs_allocate(batch->capacity * sizeof *batch->transfers);
        batch->vectors = fs_allocate(batch->capacity * sizeof *batch->vectors);
    }
    bool is_empty = batch->vector_count == 0;
    if (!is_empty && batch->vector_count + 2 > batch->capacity) return false;
    off_t gap = offset - batch->end;
    if (is_empty || gap < 0 || gap > (batch->writes ? 0 : LARGEST_GAP)) {
        batch->transfers[batch->transfer_count++] = (fs_fbtl_transfer){
            batch->file, batch->writes, .offset = offset,
            .vectors = &batch->vectors[batch->vector_count], .completion = &batch->transfer_landed};
    } else if (gap > 0) {
        if (!batch->gap) batch->gap = fs_allocate(LARGEST_GAP);
        append(batch, batch->gap, (size_t)gap);
    }
    append(batch, memory, bytes);
    batch->bytes += bytes;
    batch->end = offset + (off_t)bytes;
    return true;
}

static void count_landing(fs_completion *completion) {
    fs_batch *batch = FS_CONTAINER(completion, fs_batch, transfer_landed);
    if (--batch->in_flight == 0 && batch->landed) batch->landed->done(batch->landed);
}

void fs_batch_launch(fs_batch *batch, bool blocking) {
    batch->transfer_landed.done = count_landing;
    batch->in_flight = blocking ? 0 : batch->transfer_count;
    (blocking ? fs_fbtl_run : fs_fbtl_start)(batch->transfers, batch->transfer_count);
}

static bool is_gap(const fs_batch *batch, const struct iovec *vector) {
    return batch->gap && (uintptr_t)vector->iov_base - (uintptr_t)batch->gap < LARGEST_GAP;
}

size_t fs_batch_clear(fs_batch *batch) {
    size_t missing = 0;
    for (size_t i = 0; i < batch->transfer_count; i++) {
        const fs_fbtl_transfer *transfer = &batch->transfers[i];
        if (!batch->failure) batch->failure = transfer->failure;
        for (size_t left = 0; left < transfer->count; left++)
            if (!is_gap(batch, &transfer->vectors[left]))
                missing += transfer->vectors[left].iov_len;
    }
    batch->bytes = batch->transfer_count = batch->vector_count = 0;
    return missing;
}

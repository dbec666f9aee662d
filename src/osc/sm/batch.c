#include "osc/sm/batch.h"

#include "boot/boot.h"
#include "core/cma.h"
#include "core/map.h"

#include <limits.h>

static fs_map origins; // their batches for this rank, mapped, by node index

static fs_osc_step *step_at(fs_batch *batch, size_t offset) {
    return (fs_osc_step *)(batch->entries + offset);
}

// A system call costs as much as hundreds of small copies, so a row of contiguous puts, or of
// gets, shares one. Returns the offset after the row.
static size_t attach_row(fs_batch *batch, size_t offset, int owner) {
    struct iovec local[IOV_MAX], remote[IOV_MAX];
    unsigned verb = step_at(batch, offset)->verb;
    size_t count = 0;
    for (; offset < batch->used && count < IOV_MAX; count++) {
        const fs_osc_step *step = step_at(batch, offset);
        if (step->verb != verb || step->runs) break;
        local[count] = (struct iovec){fs_batch_outbound(step), step->bytes};
        remote[count] = (struct iovec){(void *)step->address, step->bytes};
        offset += fs_batch_entry_bytes(step);
    }
    fs_cma_direction direction = verb == FS_OSC_PUT ? FS_CMA_WRITE : FS_CMA_READ;
    fs_osc_require_attach(fs_cma_copy_vectors(owner, direction, local, count, remote, count));
    return offset;
}

// A target that fails leaves the work, and the complaint, to the origin.
static bool run_errand(const fs_batch_errand *errand, const fs_osc_reach *reach, int origin) {
    const fs_osc_step *step = &errand->step;
    bool is_origin = reach->by_cma;
    void *mine = (void *)(is_origin ? errand->origin_address : step->address);
    if (step->verb == FS_BATCH_RAISE) {
        fs_osc_raise(mine, reach->owner);
        return true;
    }
    fs_cma_direction direction =
        (step->verb == FS_BATCH_DIRECT_PUT) == is_origin ? FS_CMA_WRITE : FS_CMA_READ;
    if (!is_origin)
        return fs_cma_allowed(origin) &&
               fs_cma_copy(origin, direction, mine, errand->origin_address, step->bytes) ==
                   MPI_SUCCESS;
    fs_osc_require_attach(fs_cma_copy(reach->owner, direction, mine, step->address, step->bytes));
    return true;
}

void fs_batch_apply(fs_batch *batch, const fs_osc_reach *reach, int origin) {
    size_t offset = batch->next, used = batch->used;
    while (offset < used) {
        const fs_osc_step *step = step_at(batch, offset);
        if (step->verb >= FS_OSC_VERBS) {
            if (!run_errand((const fs_batch_errand *)step, reach, origin)) break;
            offset += sizeof(fs_batch_errand);
        } else if (reach->by_cma && !step->runs && !fs_osc_verb_is_atomic(step->verb)) {
            offset = attach_row(batch, offset, reach->owner);
        } else {
            if (!fs_osc_step_apply(step, fs_batch_runs(step), fs_batch_outbound(step),
                                   fs_batch_inbound(step), reach))
                break;
            offset += fs_batch_entry_bytes(step);
        }
    }
    batch->next = (uint32_t)offset;
}

// The origin has checked every address, as it would for cross-memory attach. An offer may be stale;
// then the claim fails, or takes a later offer, which is as good.
void fs_batch_take_offer(const fs_mtl_message *message) {
    int origin = fs_job_node_index_of(message->source);
    if (origin < 0 || origin == fs_node.index || message->header_bytes != sizeof(fs_heap_ref))
        return;
    fs_batch *batch = fs_map_find(&origins, (uint64_t)origin);
    if (!batch) {
        void *memory;
        if (fs_heap_map(message->header, &memory) != MPI_SUCCESS) fs_fatal("%s", fs_error_cause());
        fs_map_set(&origins, (uint64_t)origin, batch = memory);
    }
    unsigned offered = FS_BATCH_OFFERED;
    if (!atomic_compare_exchange_strong_explicit(&batch->state, &offered, FS_BATCH_CLAIMED,
                                                 memory_order_acquire, memory_order_relaxed))
        return;
    fs_batch_apply(batch, &(fs_osc_reach){.owner = fs_node.index}, origin);
    atomic_store_explicit(&batch->state, FS_BATCH_HELD, memory_order_release);
    fs_node_ring(origin);
}

void fs_batch_forget_origins(void) { fs_map_clear(&origins, NULL); }

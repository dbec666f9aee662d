#include "osc/operation.h"

#include "core/cma.h"
#include "core/error.h"
#include "osc/stripes.h"

#include <limits.h>
#include <string.h>

fs_osc_step fs_osc_step_cut(const fs_osc_operation *operation, size_t position, size_t limit,
                            fs_run *runs) {
    const fs_buffer *target = &operation->target;
    const fs_datatype *element =
        fs_osc_verb_is_atomic(operation->verb) ? target->type->basic : FS_TYPE(MPI_BYTE);
    size_t bytes = operation->bytes - position;
    if (bytes > limit) bytes = limit - limit % element->size;
    fs_osc_step step = {(uint8_t)operation->verb, (uint8_t)operation->op, element->index};
    if (fs_buffer_is_contiguous(target)) {
        step.address = (uintptr_t)fs_buffer_start(target) + position;
    } else {
        size_t count = fs_datatype_runs(target->type, position, &bytes, runs, FS_OSC_STEP_RUNS);
        if (bytes % element->size != 0) { // the runs gave out inside a padded pair
            bytes -= bytes % element->size;
            count = fs_datatype_runs(target->type, position, &bytes, runs, FS_OSC_STEP_RUNS);
        }
        bool one_block = count == 1 && runs[0].count == 1;
        step.runs = one_block ? 0 : (uint8_t)count;
        step.address = target->base + (one_block ? (uintptr_t)runs[0].offset : 0);
    }
    step.bytes = (uint32_t)bytes;
    return step;
}

// The lowest address that a step touches, and one past the highest.
static void span_of(const fs_osc_step *step, const fs_run *runs, uintptr_t *low, uintptr_t *high) {
    *low = step->runs ? UINTPTR_MAX : step->address;
    *high = step->runs ? 0 : step->address + step->bytes;
    for (const fs_run *run = runs; run < runs + step->runs; run++) {
        uintptr_t first = step->address + (uintptr_t)run->offset;
        uintptr_t last = first + (run->count - 1) * (uintptr_t)run->stride;
        *low = FS_MIN(*low, FS_MIN(first, last));
        *high = FS_MAX(*high, FS_MAX(first, last) + run->length);
    }
}

void fs_osc_require_attach(int status) {
    if (status != MPI_SUCCESS) fs_fatal("%s; was the window's memory freed?", fs_error_cause());
}

static void attach(const fs_osc_reach *reach, fs_cma_direction direction, char **packed,
                   struct iovec *blocks, size_t count) {
    struct iovec local = {*packed, 0};
    for (size_t i = 0; i < count; i++) local.iov_len += blocks[i].iov_len;
    *packed += local.iov_len;
    fs_osc_require_attach(fs_cma_copy_vectors(reach->owner, direction, &local, 1, blocks, count));
}

static void copy_by_cma(const fs_osc_step *step, const fs_run *runs, const fs_osc_reach *reach,
                        fs_cma_direction direction, char *packed) {
    struct iovec blocks[IOV_MAX];
    size_t count = 0;
    if (step->runs == 0) blocks[count++] = (struct iovec){(void *)step->address, step->bytes};
    for (const fs_run *run = runs; run < runs + step->runs; run++) {
        uintptr_t address = step->address + (uintptr_t)run->offset;
        for (size_t block = 0; block < run->count; block++, address += (uintptr_t)run->stride) {
            if (count == IOV_MAX) {
                attach(reach, direction, &packed, blocks, count);
                count = 0;
            }
            blocks[count++] = (struct iovec){(void *)address, run->length};
        }
    }
    attach(reach, direction, &packed, blocks, count);
}

static void gather(const fs_osc_step *step, const fs_run *runs, const fs_osc_reach *reach,
                   void *packed) {
    if (reach->by_cma)
        copy_by_cma(step, runs, reach, FS_CMA_READ, packed);
    else if (step->runs)
        fs_runs_gather(packed, step->address + reach->shift, runs, step->runs);
    else
        memcpy(packed, (void *)(step->address + reach->shift), step->bytes);
}

static void scatter(const fs_osc_step *step, const fs_run *runs, const fs_osc_reach *reach,
                    const void *packed) {
    if (reach->by_cma)
        copy_by_cma(step, runs, reach, FS_CMA_WRITE, (char *)packed);
    else if (step->runs)
        fs_runs_scatter(step->address + reach->shift, runs, step->runs, packed);
    else
        memcpy((void *)(step->address + reach->shift), packed, step->bytes);
}

static void combine(const fs_osc_step *step, const fs_run *runs, const fs_osc_reach *reach,
                    const char *outbound, void *inbound) {
    static _Alignas(FS_CACHE_LINE) char scratch[FS_OSC_STEP_BYTES];
    bool fetches = step->verb != FS_OSC_ACCUMULATE;
    if (fetches) gather(step, runs, reach, inbound);
    if (step->op == FS_OP_NO_OP) return;
    if (step->op == FS_OP_REPLACE) {
        if (step->verb != FS_OSC_COMPARE_SWAP ||
            !memcmp(inbound, outbound + step->bytes, step->bytes))
            scatter(step, runs, reach, outbound);
        return;
    }
    fs_kernel *kernel = fs_kernel_for(step->op, step->type);
    size_t count = step->bytes / fs_predefined_types[step->type].size;
    if (!reach->by_cma && !step->runs) {
        kernel((void *)(step->address + reach->shift), outbound, count);
        return;
    }
    fetches ? (void)memcpy(scratch, inbound, step->bytes) : gather(step, runs, reach, scratch);
    kernel(scratch, outbound, count);
    scatter(step, runs, reach, scratch);
}

static bool combine_locked(const fs_osc_step *step, const fs_run *runs, const fs_osc_reach *reach,
                           const void *outbound, void *inbound) {
    uintptr_t low, high;
    span_of(step, runs, &low, &high);
    fs_stripes stripes = fs_stripes_of(&fs_node.mailboxes[reach->owner], low, high);
    if (!fs_stripes_try(stripes)) return false;
    combine(step, runs, reach, outbound, inbound);
    fs_stripes_unlock(stripes);
    return true;
}

bool fs_osc_step_apply(const fs_osc_step *step, const fs_run *runs, const void *outbound,
                       void *inbound, const fs_osc_reach *reach) {
    if (fs_osc_verb_is_atomic(step->verb))
        return combine_locked(step, runs, reach, outbound, inbound);
    if (step->verb == FS_OSC_PUT)
        scatter(step, runs, reach, outbound);
    else
        gather(step, runs, reach, inbound);
    return true;
}

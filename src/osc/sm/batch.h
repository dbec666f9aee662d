// A batch: steps for one target on this node, in the origin's shared memory. The origin offers it
// to a target that is polling; whichever of the two claims it carries it out.
#ifndef FS_OSC_SM_BATCH_H
#define FS_OSC_SM_BATCH_H

#include "mtl/mtl.h"
#include "osc/operation.h"

enum {
    FS_BATCH_HELD,    // the origin's
    FS_BATCH_OFFERED, // nobody's: the origin's release pairs with the acquire of the claim
    FS_BATCH_CLAIMED, // the target's, until its release of FS_BATCH_HELD
};

enum { FS_BATCH_BYTES = 128 * 1024 };

// Each entry is a step, its runs, its outbound data and room for its inbound data, all padded to 8
// bytes. A small one shares the first cache line with the state, and travels with it.
typedef struct {
    atomic_uint state;
    uint32_t next, used; // the entries from `next` to `used` are still to be carried out
    _Alignas(8) char entries[FS_BATCH_BYTES - 16];
} fs_batch;

// An entry with one of these verbs carries no data, but an address in the origin's memory: of the
// data, which is then one copy by the kernel for whichever side does it, or of a counter that both
// have mapped.
enum { FS_BATCH_DIRECT_PUT = FS_OSC_VERBS, FS_BATCH_DIRECT_GET, FS_BATCH_RAISE };
typedef struct {
    fs_osc_step step;
    uint64_t origin_address;
} fs_batch_errand;

static inline fs_run *fs_batch_runs(const fs_osc_step *step) { return (fs_run *)(step + 1); }

static inline char *fs_batch_outbound(const fs_osc_step *step) {
    return (char *)(fs_batch_runs(step) + step->runs);
}

static inline char *fs_batch_inbound(const fs_osc_step *step) {
    return fs_batch_outbound(step) + fs_align_up(fs_osc_step_outbound(step), 8);
}

static inline size_t fs_batch_entry_bytes(const fs_osc_step *step) {
    return sizeof *step + step->runs * sizeof(fs_run) + fs_align_up(fs_osc_step_outbound(step), 8) +
           fs_align_up(fs_osc_step_inbound(step), 8);
}

// Carries out entries until none is left, or one cannot be done now: it finds the accumulate lock
// taken, or the target may not attach to `origin`, a node index.
void fs_batch_apply(fs_batch *batch, const fs_osc_reach *reach, int origin);

// The target's handler for an offer, whose header is the batch's fs_heap_ref.
void fs_batch_take_offer(const fs_mtl_message *message);
void fs_batch_forget_origins(void);

#endif

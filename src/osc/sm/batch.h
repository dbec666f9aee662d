// A batch: fragments for one target on this node, in the origin's shared memory. The target carries
// it out if it takes the origin's offer, and otherwise the origin does, by cross-memory attach.
#ifndef FS_OSC_SM_BATCH_H
#define FS_OSC_SM_BATCH_H

#include "osc/fragment/operation.h"
#include "osc/sm/hand_back.h"

// The target's release of either of the last two pairs with the origin's acquire.
typedef enum {
    FS_BATCH_PENDING,
    FS_BATCH_RETURNED,  // the target has done what it could
    FS_BATCH_PASSED_ON, // it has done all of it, and has taken the successor
} fs_batch_state;

// A small entry shares the first cache line with the state, and travels with it.
typedef struct {
    atomic_uint state;
    // The place of the origin's next batch for this target, or 0. Its release publishes that batch.
    atomic_uint successor;
    uint16_t next, used; // the entries from `next` to `used` are still to be carried out
    bool hands_back;     // the target hands back what it has read
    bool asks_for_probe; // until the target has read the pool's probe
    bool is_refused;     // the target could not follow a reference
    _Alignas(8) char entries[];
} fs_batch;

// A context's batches lie in one block, its pool, behind a probe. A place is an offset there, in
// units.
enum { FS_BATCH_UNIT = 1024, FS_BATCH_PLACES = 4096 };

static inline fs_batch *fs_batch_at(void *pool, unsigned place) {
    return (fs_batch *)((char *)pool + (size_t)place * FS_BATCH_UNIT);
}

// An entry is a fragment, its outbound data, room for its inbound data, its layout and that
// layout's list, each padded to 8 bytes. These are the sizes of its parts, the fragment's own
// included.
static inline size_t fs_batch_inbound_at(const fs_fragment *fragment) {
    return sizeof *fragment + fs_align_up(fs_fragment_outbound(fragment), 8);
}

static inline size_t fs_batch_layout_at(const fs_fragment *fragment) {
    return fs_batch_inbound_at(fragment) + fs_align_up(fs_fragment_inbound(fragment), 8);
}

// The other rank last read a batch's lines, or will next. Writing one piecemeal first fetches it
// from that rank's cache, which a long copy of whole lines avoids. So data from this size on starts
// on a line, and is packed in the context's scratch space first.
enum { FS_BATCH_BULK_BYTES = 2048 };
// The most data in one entry, both directions together.
enum { FS_BATCH_FRAGMENT_BYTES = 16 * 1024 };
_Static_assert((int)FS_BATCH_FRAGMENT_BYTES <= FS_CONTEXT_SCRATCH_BYTES, "it can be packed there");

// The other entries have one of these where a fragment has its verb. Padding has only the first
// word of a fragment, whose `bytes` is the size of the entry.
enum { FS_BATCH_PADDING = FS_OSC_VERBS, FS_BATCH_REFERENCE, FS_BATCH_RAISE };

// A fragment whose data goes one way only, and stays in the origin's memory. Its layout and that
// layout's list follow. Unless it is a contiguous put or get, it fits a context's scratch space.
typedef struct {
    uint8_t kind;
    fs_fragment fragment;
    uint64_t origin_address;
} fs_batch_reference;

// A counter that both ranks have mapped.
typedef struct {
    uint8_t kind;
    uint64_t target_address, origin_address;
} fs_batch_raise;

// Carries out entries, and returns whether none is left. One cannot be done now if it finds the
// accumulate lock taken, or if the target cannot attach to `origin`, a node index.
bool fs_batch_apply(fs_batch *batch, const fs_reach *reach, int origin);

#endif

// A one-sided operation, and the steps that it is cut into to be sent, batched or applied.
#ifndef FS_OSC_OPERATION_H
#define FS_OSC_OPERATION_H

#include "core/node.h"
#include "datatype/reduce.h"
#include "osc/encoding.h"
#include "osc/stripes.h"

#include <string.h>

typedef enum {
    FS_OSC_PUT,
    FS_OSC_GET,
    FS_OSC_ACCUMULATE,
    FS_OSC_FETCH,        // an accumulate that returns the old values
    FS_OSC_COMPARE_SWAP, // its origin is two elements: the new value, then the comparand
    FS_OSC_VERBS,
} fs_osc_verb;

typedef struct {
    fs_osc_verb verb;
    fs_op op;
    size_t bytes;     // how much of the target's stream it covers
    fs_buffer origin; // what goes to the target
    fs_buffer result; // what comes back
    fs_buffer target; // its base is an address in the target's process
    bool notifies;    // a notice will follow it
} fs_osc_operation;

// Part of an operation, small enough to buffer. It holds whole elements.
typedef struct {
    uint8_t verb, op;
    uint8_t type;         // the index of an accumulate's predefined type
    uint8_t layout_bytes; // encoded; 0 if the step is contiguous
    uint32_t bytes;
    uint64_t address; // where it starts, or the origin of its layout
} fs_osc_step;

enum { FS_OSC_STEP_BYTES = 64 * 1024 };

static inline bool fs_osc_verb_is_atomic(unsigned verb) { return verb >= FS_OSC_ACCUMULATE; }

// Whether an operation has an origin buffer, and a result buffer.
static inline bool fs_osc_sends(unsigned verb, unsigned op) {
    return verb != FS_OSC_GET && op != FS_OP_NO_OP;
}

static inline bool fs_osc_fetches(unsigned verb) {
    return verb != FS_OSC_PUT && verb != FS_OSC_ACCUMULATE;
}

// How many bytes a step carries to its target, and back.
static inline size_t fs_osc_step_outbound(const fs_osc_step *step) {
    if (!fs_osc_sends(step->verb, step->op)) return 0;
    return step->verb == FS_OSC_COMPARE_SWAP ? 2 * (size_t)step->bytes : step->bytes;
}

static inline size_t fs_osc_step_inbound(const fs_osc_step *step) {
    return fs_osc_fetches(step->verb) ? step->bytes : 0;
}

typedef void fs_osc_slicer(fs_stretch *stretch);

// The step at `position`, of at most `limit` bytes. If it has a layout, that is in *blocks. A step
// that is to be sent needs `slice` to keep its list short; otherwise that is NULL.
fs_osc_step fs_osc_step_cut(const fs_osc_operation *operation, size_t position, size_t limit,
                            fs_osc_slicer *slice, fs_stretch *blocks);

// The blocks of a step that has a layout, as its target finds them again.
static inline void fs_osc_step_decode(const fs_osc_step *step, const fs_encoded_layout *layout,
                                      const fs_encoded_list *list, fs_stretch *blocks) {
    fs_decode_layout(layout, step->layout_bytes, list, blocks);
    blocks->layout.origin = step->address;
    blocks->bytes = step->bytes;
}

// How this process reaches the memory of a rank on its node.
typedef struct {
    int owner; // node index
    bool by_cma;
    uintptr_t shift;      // otherwise: add it to the owner's address to get ours
    bool has_all_stripes; // the caller holds the owner's whole accumulate lock
} fs_osc_reach;

// Takes the status of a copy by cross-memory attach. If that failed, the target's memory has gone
// from under its window, which the origin can do nothing about.
void fs_osc_require_attach(int status);

// Carries a step out. Returns false, having done nothing, if the accumulate lock is taken.
bool fs_osc_step_apply(const fs_osc_step *step, const fs_stretch *blocks, const void *outbound,
                       void *inbound, const fs_osc_reach *reach);

// Adds one to a counter of the rank with this node index. The update pairs with the acquire of the
// rank's wait, and so publishes the operation before it.
static inline void fs_osc_raise(_Atomic uint64_t *counter, int owner) {
    atomic_fetch_add(counter, 1);
    fs_node_ring(owner);
}

// The locks that an accumulate's step takes, at the rank with this node index.
fs_stripes fs_osc_step_stripes(const fs_osc_step *step, const fs_stretch *blocks, int owner);

#endif

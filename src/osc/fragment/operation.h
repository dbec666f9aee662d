// A one-sided operation, and the fragments that it is cut into to be sent, batched or applied.
#ifndef FS_OSC_FRAGMENT_OPERATION_H
#define FS_OSC_FRAGMENT_OPERATION_H

#include "core/node.h"
#include "datatype/reduce.h"
#include "osc/fragment/encoding.h"
#include "osc/fragment/stripes.h"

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

// Adding `shift` to the target's addresses gives ours.
static inline fs_buffer fs_osc_mapped_target(const fs_osc_operation *operation, uintptr_t shift) {
    const fs_buffer *target = &operation->target;
    return (fs_buffer){target->base + shift, target->count, target->type};
}

// Copies the first `bytes` of a put or a get.
static inline void fs_osc_copy_mapped(const fs_osc_operation *operation, uintptr_t shift,
                                      size_t bytes) {
    fs_buffer target = fs_osc_mapped_target(operation, shift);
    if (operation->verb == FS_OSC_PUT)
        fs_buffer_copy(&target, &operation->origin, 0, bytes);
    else
        fs_buffer_copy(&operation->result, &target, 0, bytes);
}

// Part of an operation, small enough to buffer. It holds whole elements.
typedef struct {
    uint8_t verb, op;
    uint8_t type;         // the index of an accumulate's predefined type
    uint8_t layout_bytes; // encoded; 0 if the fragment is contiguous
    uint32_t bytes;
    uint64_t address; // where it starts, or the origin of its layout
} fs_fragment;

enum { FS_FRAGMENT_BYTES = 64 * 1024 };

static inline bool fs_osc_verb_is_atomic(unsigned verb) { return verb >= FS_OSC_ACCUMULATE; }

// Whether an operation has an origin buffer, and a result buffer.
static inline bool fs_osc_sends(unsigned verb, unsigned op) {
    return verb != FS_OSC_GET && op != FS_OP_NO_OP;
}

static inline bool fs_osc_fetches(unsigned verb) {
    return verb != FS_OSC_PUT && verb != FS_OSC_ACCUMULATE;
}

// The origin's buffer, of an operation that has only one.
static inline const fs_buffer *fs_osc_local_side(const fs_osc_operation *operation) {
    return fs_osc_fetches(operation->verb) ? &operation->result : &operation->origin;
}

// How many bytes a fragment carries to its target, and back.
static inline size_t fs_fragment_outbound(const fs_fragment *fragment) {
    if (!fs_osc_sends(fragment->verb, fragment->op)) return 0;
    return fragment->verb == FS_OSC_COMPARE_SWAP ? 2 * (size_t)fragment->bytes : fragment->bytes;
}

static inline size_t fs_fragment_inbound(const fs_fragment *fragment) {
    return fs_osc_fetches(fragment->verb) ? fragment->bytes : 0;
}

typedef void fs_osc_slicer(fs_stretch *stretch);

// The fragment at `position`, of at most `limit` bytes. If it has a layout, that is in *blocks. A
// fragment that is to be sent needs `slice` to keep its list short; otherwise that is NULL.
fs_fragment fs_fragment_cut(const fs_osc_operation *operation, size_t position, size_t limit,
                            fs_osc_slicer *slice, fs_stretch *blocks);

// The blocks of a fragment that has a layout, as its target finds them again.
static inline void fs_fragment_decode(const fs_fragment *fragment, const fs_encoded_layout *layout,
                                      const fs_encoded_list *list, fs_stretch *blocks) {
    fs_decode_layout(layout, fragment->layout_bytes, list, blocks);
    blocks->layout.origin = fragment->address;
    blocks->bytes = fragment->bytes;
}

// How this process reaches the memory of a rank on its node.
typedef struct {
    int owner; // node index
    bool by_cma;
    uintptr_t shift;      // otherwise: add it to the owner's address to get ours
    bool has_all_stripes; // the caller holds the owner's whole accumulate lock
    char *scratch;        // of the caller's context
} fs_reach;

// Takes the status of a copy by cross-memory attach. If that failed, the target's memory has gone
// from under its window, which the origin can do nothing about.
void fs_osc_require_attach(int status);

// Carries a fragment out. Returns false, having done nothing, if the accumulate lock is taken.
bool fs_fragment_apply(const fs_fragment *fragment, const fs_stretch *blocks, const void *outbound,
                       void *inbound, const fs_reach *reach);

// Accumulates a fragment's operands into contiguous elements.
static inline void fs_fragment_reduce(const fs_fragment *fragment, void *elements,
                                      const void *outbound) {
    fs_kernel_for(fragment->op, fragment->type)(
        elements, outbound, fragment->bytes / (uint32_t)fs_predefined_types[fragment->type].size);
}

// Adds one to a counter of the rank with this node index. The update pairs with the acquire of the
// rank's wait, and so publishes the operation before it.
static inline void fs_osc_raise(_Atomic uint64_t *counter, int owner) {
    atomic_fetch_add(counter, 1);
    fs_node_ring(owner);
}

// The locks that an accumulate's fragment takes, at the rank with this node index.
fs_stripes fs_fragment_stripes(const fs_fragment *fragment, const fs_stretch *blocks, int owner);

#endif

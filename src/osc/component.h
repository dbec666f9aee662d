// What an osc component is: it exposes memory and moves bytes. It knows nothing of epochs,
// communicators or handles, and is given only operations that are already checked.
#ifndef FS_OSC_COMPONENT_H
#define FS_OSC_COMPONENT_H

#include "core/select.h"
#include "osc/operation.h"

// What a query is told about the window.
typedef struct {
    bool spans_nodes;
    const char *asked_for; // a component's name, by a setting or an info key; or ""
} fs_osc_subject;

// For a network component's query: declines a window that has no use for it.
bool fs_osc_needs_network(const fs_osc_subject *subject, const char *component_name);

// What a peer needs to reach exposed memory.
typedef struct {
    uint32_t bytes;
    char packed[4092];
} fs_osc_key;

// One window's traffic to one peer through one component. Tickets number its operations, rising,
// in whatever way suits the component; 0 is before the first.
typedef struct {
    int peer; // its rank in the job
    // How messages name the window and the two ranks in it, and how many it has.
    uint64_t window;
    int origin, target, ranks;
    uint64_t last;       // once this is complete, so is everything issued
    uint64_t last_local; // and once this is, every origin buffer is free and every result is in
    uint64_t barrier;    // what is issued now must take effect after this
    int failure;         // an error class from the target, for the next flush to report
    void *state;         // the component's
} fs_osc_link;

// One 8-byte aligned word. `result`, unless NULL, gets the old value by the time of completion.
typedef struct {
    enum { FS_OSC_WORD_ADD, FS_OSC_WORD_COMPARE_SWAP } kind;
    uint64_t address, operand, comparand;
    void *result;
} fs_osc_atomic;

enum { FS_OSC_SMALL_BYTES = 1024 };

// A quicker way to issue a contiguous put of at most FS_OSC_SMALL_BYTES, on a link that has state.
typedef void fs_osc_put_function(const void *data, size_t bytes, uintptr_t address,
                                 fs_osc_link *link, uintptr_t imported);

// The same for any other contiguous step that small, but a compare-and-swap. Its outbound data is
// copied at once.
typedef void fs_osc_step_function(fs_osc_link *link, fs_osc_step step, const void *outbound,
                                  void *inbound);

// Only `issue`, `put`, `step` and `atomic` may wait, for room.
typedef struct {
    fs_component base;

    // These are for a component that reaches memory by keys.
    int (*expose)(void *base, size_t bytes, void **exposure);
    void (*pack_key)(void *exposure, fs_osc_key *key);
    void (*withdraw)(void *exposure);
    int (*import)(fs_osc_link *link, const fs_osc_key *key, uintptr_t *imported);
    void (*forget)(uintptr_t imported); // optional
    // Optional. Atomic against the same from any rank, but not against a CPU, and in no order.
    int (*atomic)(fs_osc_link *link, uintptr_t imported, const fs_osc_atomic *atomic);

    // A component with keys is given puts and gets only.
    int (*issue)(fs_osc_link *link, uintptr_t imported, const fs_osc_operation *operation);
    fs_osc_put_function *put;   // optional
    fs_osc_step_function *step; // optional
    // Sees to it that a ticket will complete; until then its operations may be held back.
    void (*flush)(fs_osc_link *link, uint64_t ticket);
    bool (*is_complete)(fs_osc_link *link, uint64_t ticket);

    // Optional, for a component with keys: whether all that has been issued is certain to take
    // effect before the link's next operation, or else before the next message to the peer.
    bool (*leads)(fs_osc_link *link, bool a_message);

    // Optional: before the first window; when a complete link is dropped; at the job's end, first
    // while every peer still answers, and then when none may.
    int (*open)(void);
    void (*unlink)(fs_osc_link *link);
    int (*settle)(void);
    void (*close)(void);
} fs_osc_component;

extern const fs_osc_component fs_osc_sm, fs_osc_rdma, fs_osc_ucx, fs_osc_pt2pt;

#endif

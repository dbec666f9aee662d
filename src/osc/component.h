// What a window component is: it exposes memory and moves bytes. It knows nothing of epochs,
// communicators or handles, and is given only operations that are already checked.
// docs/components.md explains how to write one.
#ifndef FS_OSC_COMPONENT_H
#define FS_OSC_COMPONENT_H

#include "core/context.h"
#include "core/select.h"
#include "osc/fragment/operation.h"

// What a query is told about the window.
typedef struct {
    bool spans_nodes;
    const char *asked_for; // a component's name, by a setting or an info key; or ""
} fs_osc_subject;

// For a network component's query: declines a window that has no use for it.
static inline bool fs_osc_needs_network(const fs_osc_subject *subject, const char *component_name) {
    if (!subject || subject->spans_nodes || fs_text_matches(subject->asked_for, component_name))
        return true;
    fs_error_describe(MPI_ERR_OTHER, "no peer of the window is on another node");
    return false;
}

// The engine acts on these, and never on which component it has.
typedef struct {
    bool crosses_nodes;
    bool uses_keys;        // it reaches only exposed memory, and is given only puts and gets
    bool has_atomics;      // on aligned 8-byte words; window locks and accumulates then use them
    bool has_contexts;     // its links work in side contexts too
    bool needs_target_cpu; // so an operation by key is no cheaper than a message
    // A transfer of many blocks that are shorter than this goes faster packed into messages.
    size_t least_block_bytes;
} fs_osc_capabilities;

// What a peer needs to reach exposed memory.
typedef struct {
    uint32_t bytes;
    char packed[4092];
} fs_osc_key;

// One window's traffic to one peer, through one component and in one context, whose lock guards it.
// The component gives its operations rising sequence numbers, and 0 comes before the first.
typedef struct {
    const struct fs_osc_component *component;
    fs_context *context;
    int peer; // its rank in the job
    // How messages name the window and the two ranks in it, and how many ranks it has.
    int origin, target, ranks;
    uint64_t window;
    uint64_t last;       // once this is complete, so is everything issued
    uint64_t last_local; // and once this is, every origin buffer is free and every result is in
    uint64_t barrier;    // what is issued now must take effect after this
    // The epoch ends with a message to the peer, and nobody relies on its puts before that is
    // heard. So a put that no message can overtake may count as complete once it has left.
    bool ends_with_message;
    bool follows_others; // in `issue`: the peer has had other operations since it was last flushed
    // Threads that have a key for an operation, and may wait before all of it has its numbers. The
    // engine counts those in `issue`; a quicker way that waits counts itself.
    unsigned issuers;
    // Set for an operation that has failed, and so counts as complete. Waits report them.
    int failure;               // an error class
    const char *failure_cause; // a constant that continues "rank N "
    void *state;               // the component's
} fs_osc_link;

// One 8-byte aligned word. `result`, unless NULL, gets the old value by the time of completion. A
// read must not write the word back, as an addition of 0 would.
typedef struct {
    enum { FS_OSC_WORD_ADD, FS_OSC_WORD_COMPARE_SWAP, FS_OSC_WORD_READ, FS_OSC_WORD_OTHER } kind;
    uint64_t address, operand;
    union {
        uint64_t comparand;
        struct {
            uint8_t type, op; // for which `has_atomic_for` has said yes
        } other;
    };
    void *result;
} fs_osc_atomic;

enum { FS_OSC_SMALL_BYTES = 1024, FS_OSC_LARGE_BYTES = 512 * 1024 };

// A quicker way to issue a contiguous put of at most FS_OSC_SMALL_BYTES.
typedef void fs_osc_put_function(const void *data, size_t bytes, uintptr_t address,
                                 fs_osc_link *link, uintptr_t imported);

// The same for a get or an accumulate, in a component without keys. It copies `outbound` at once.
typedef void fs_osc_small_function(fs_osc_link *link, fs_fragment fragment, const void *outbound,
                                   void *inbound);

typedef struct fs_osc_component {
    fs_component base;
    fs_osc_capabilities capabilities;

    // ---- In the link's context. Those that issue an operation may wait for room.
    int (*issue)(fs_osc_link *link, uintptr_t imported, const fs_osc_operation *operation);
    fs_osc_put_function *issue_small_put; // optional
    fs_osc_small_function *issue_small;   // optional
    // With `has_atomics`. Atomic against the same from any rank, but not against a CPU, and in no
    // order.
    void (*issue_atomic)(fs_osc_link *link, uintptr_t imported, const fs_osc_atomic *atomic);
    // Optional: whether it also has one for this op, on the 8-byte predefined type with this index.
    bool (*has_atomic_for)(uint8_t type, fs_op op);
    // Sees to it that a sequence number will complete; until then its operations may be held back.
    void (*flush)(fs_osc_link *link, uint64_t sequence);
    bool (*is_complete)(fs_osc_link *link, uint64_t sequence);
    // Optional: whether all that has been issued is certain to take effect before the link's next
    // operation, or else before the next message to the peer.
    bool (*keeps_order)(fs_osc_link *link, bool before_message);

    // ---- Under the engine lock. With `uses_keys`; `expose` and `withdraw` may give the lock up
    // around a long system call:
    int (*expose)(void *base, size_t bytes, void **exposure);
    void (*pack_key)(void *exposure, fs_osc_key *key);
    void (*withdraw)(void *exposure);
    int (*import)(fs_osc_link *link, const fs_osc_key *key, uintptr_t *imported);
    void (*forget)(uintptr_t imported); // optional

    // Optional, after `open`: changes a window's capabilities to those of the device that was
    // found. The window keeps `has_atomics` only if all of its ranks do.
    void (*fit_to_device)(fs_osc_capabilities *capabilities);

    // Optional: before an operation on a link that has no state, and when a complete link that has
    // some is dropped.
    int (*open_link)(fs_osc_link *link);
    void (*close_link)(fs_osc_link *link);
    // Optional: before each window; and at the job's end, first while every peer still answers, and
    // then when none may.
    int (*open)(const fs_osc_subject *subject);
    int (*settle)(void);
    void (*close)(void);
} fs_osc_component;

// ---- Two components serve every window, whichever it has selected, and so have more to do.

// One reaches the memory of this node's ranks where that is not mapped.
typedef struct {
    fs_osc_component component;
    // From now on this rank carries out its neighbours' operations while it waits in MPI; and after
    // the second, its agent does so while it computes.
    void (*serve_neighbours)(void);
    int (*serve_neighbours_by_agent)(void);
    // These two run in the link's context.
    // Adds one to a counter in shared memory, after the link's operations and as one more of them.
    void (*issue_raise)(fs_osc_link *link, _Atomic uint64_t *counter, uintptr_t owners_address);
    // Completes a contiguous put or get of FS_OSC_LARGE_BYTES or more on mapped memory, with the
    // target's help where that is faster. Adding `shift` to the target's address gives ours.
    void (*copy_large)(fs_osc_link *link, uintptr_t shift, const fs_osc_operation *operation);
} fs_osc_node_component;

// The other takes any operation to any rank, and carries the messages that engines send each other.
typedef struct {
    uint32_t kind;
    uint64_t argument;
} fs_osc_message;

typedef struct {
    size_t bytes;
    _Alignas(8) char data[sizeof(fs_osc_key) + 2 * FS_CACHE_LINE];
} fs_osc_answer;

// What that component asks of the engine at a target, under the engine lock and perhaps on the
// agent. None of these waits.
typedef struct {
    // The link to a message's sender, or NULL if `source`, a rank of the job, is no such thing.
    fs_osc_link *(*find_link)(uint64_t window, int sender, int source);
    // Whether the range is all in this rank's part of the link's window.
    bool (*covers)(fs_osc_link *link, uintptr_t address, size_t bytes);
    // Returns false to hold up the message and all behind it, and is then called again.
    bool (*serve)(fs_osc_link *link, fs_osc_message message, fs_osc_answer *answer);
} fs_osc_host;

enum {
    FS_OSC_AT_ONCE = 1,     // otherwise it leaves with the next flush
    FS_OSC_MAY_BE_HELD = 2, // the target's engine may hold it up
};

typedef struct {
    fs_osc_component component;
    void (*listen)(const fs_osc_host *host);
    // Each of these two is one more operation of the link, in order with the others.
    void (*request)(fs_osc_link *link, fs_osc_message message, unsigned flags);
    void (*ask)(fs_osc_link *link, fs_osc_message message, void *answer, size_t answer_bytes);
    // This leaves at once, overtakes what is held up, and has no sequence number. It never waits.
    void (*signal)(const fs_osc_link *link, fs_osc_message message);
    // Whether the link's operations are sure to take effect at their target as they arrive.
    bool (*is_served_on_arrival)(fs_osc_link *link);
    // Counts such operations as complete, once they are complete locally. A message has followed
    // them, and nothing may rely on them until that is heard.
    void (*waive_reply)(fs_osc_link *link);
} fs_osc_message_component;

#endif

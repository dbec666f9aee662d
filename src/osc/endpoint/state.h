// The endpoints' parts of a window and of a peer.
#ifndef FS_OSC_ENDPOINT_STATE_H
#define FS_OSC_ENDPOINT_STATE_H

#include "core/span.h"
#include "osc/component.h"

typedef struct fs_win fs_win;
typedef struct fs_osc_peer fs_osc_peer;

// How an operation reaches its target. Every route but the first is a link.
typedef enum {
    FS_ROUTE_MAPPED,   // by loads and stores
    FS_ROUTE_UNMAPPED, // on this node
    FS_ROUTE_NETWORK,  // by a key, through the window's component
    FS_ROUTE_MESSAGES,
    FS_ROUTES,
} fs_route;

enum { FS_LINKS = FS_ROUTES - FS_ROUTE_UNMAPPED };

// The resolver's last answer, so that a small operation nearby need not ask again. It is written
// under both the engine lock and its endpoint's, and read under either.
typedef struct {
    fs_span offsets; // where it holds, from the window's start; empty if there is none
    ptrdiff_t unit;
    uintptr_t base;
    fs_osc_link *link;
    uintptr_t key;
    fs_osc_put_function *issue_small_put;
    fs_osc_small_function *issue_small; // NULL unless gets and accumulates go the same way
    const fs_mailbox *lessor; // of a neighbour whose words the NIC may come to have; else NULL
    bool needs_company;       // it holds only while the endpoint has incomplete operations
} fs_osc_shortcut;

// Whether operations may be incomplete: the count is odd while they may. It changes under their
// context's lock, with a release that pairs with the acquire of a flush that does not take that
// lock.
typedef struct {
    atomic_uint changes;
} fs_dirtiness;

static inline unsigned fs_dirtiness_read(const fs_dirtiness *dirtiness) {
    return atomic_load_explicit(&dirtiness->changes, memory_order_acquire);
}

static inline bool fs_is_dirty(const fs_dirtiness *dirtiness) {
    return fs_dirtiness_read(dirtiness) & 1;
}

// One context's links to one peer. That context's lock guards it.
typedef struct fs_endpoint {
    fs_context *context;
    fs_osc_peer *peer;
    fs_dirtiness dirtiness;
    LIST_ENTRY(fs_endpoint) in_dirty;
    fs_osc_shortcut shortcut;
    fs_osc_link links[FS_LINKS];
    uint64_t awaited[FS_LINKS];    // by a flush of the whole window
    struct fs_endpoint *next_side; // of the same peer
} fs_endpoint;

// A wait, without blocking, for whatever may still be using a key. It starts as zero.
typedef struct {
    bool knows_last_use;
    uint64_t last_use;
} fs_link_drain;

// The pointers are set under the engine lock, with release, and followed without it.
typedef struct {
    // By the index of a thread's context: where its last put or get left a shortcut.
    fs_endpoint *_Atomic recent[FS_CONTEXTS + 1];
    // Accumulates have an order even between threads, so they all go through one endpoint.
    fs_endpoint *_Atomic for_accumulates;
    fs_endpoint *_Atomic sides;
    uint64_t keys_held_until;      // see fs_peer_hold_keys
    bool has_barrier;              // MPIX_Win_order has named it
    fs_osc_shortcut word_shortcut; // for the NIC's atomics; the engine lock guards it
    fs_endpoint main;
} fs_peer_endpoints;

// What a flush of one peer has to do. The bits change under the engine lock.
enum {
    FS_FLUSH_IS_LEGAL = 1, // and no monitor is attached, so it needs neither a check nor that lock
    FS_FLUSH_MAIN_DIRTY = 2, // the main endpoint is
    FS_FLUSH_HAS_SIDES = 4,  // there are other endpoints, which may be
};

typedef struct {
    const fs_osc_component *component;
    fs_osc_capabilities capabilities; // that component's
    bool network_only;                // it carries on-node traffic too
    atomic_bool has_sides;            // some side context has an endpoint
    // Each list is guarded by its context's lock, and has cache lines to itself.
    struct fs_dirty_list {
        char padding[2 * FS_CACHE_LINE - 32];
        LIST_HEAD(, fs_endpoint) endpoints;
        fs_dirtiness dirtiness;
        uint64_t flushes_begun, flushes_ended;
    } dirty[FS_CONTEXTS];
} fs_win_endpoints;

#endif

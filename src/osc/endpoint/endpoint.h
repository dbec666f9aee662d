// Endpoints: the links to a peer, and waiting for what has been issued on them. A wait returns the
// failure of any operation that it waited for.
#ifndef FS_OSC_ENDPOINT_ENDPOINT_H
#define FS_OSC_ENDPOINT_ENDPOINT_H

#include "osc/state.h"

// ---- endpoint.c, under the engine lock

void fs_peer_open_endpoints(fs_osc_peer *peer);
void fs_peer_close_endpoints(fs_osc_peer *peer);
// Makes it on first use.
fs_endpoint *fs_peer_endpoint_in(fs_osc_peer *peer, fs_context *context);
void fs_peer_drop_shortcuts(fs_osc_peer *peer);

static inline void fs_peer_drop_word_shortcut(fs_osc_peer *peer) {
    peer->endpoints.word_shortcut.offsets = (fs_span){0};
}

static inline fs_osc_link *fs_endpoint_link(fs_endpoint *endpoint, fs_route route) {
    return &endpoint->links[route - FS_ROUTE_UNMAPPED];
}

static inline fs_osc_link *fs_peer_link(fs_osc_peer *peer, fs_route route) {
    return fs_endpoint_link(&peer->endpoints.main, route);
}

static inline int fs_link_open(fs_osc_link *link) {
    return link->state || !link->component->open_link ? MPI_SUCCESS
                                                      : link->component->open_link(link);
}

// The release pairs with the acquire of a flush that takes no lock.
static inline void fs_peer_set_flush_state(const fs_osc_peer *peer, unsigned bit, bool is_set) {
    atomic_uchar *state = &peer->target->flush_state;
    unsigned others = atomic_load_explicit(state, memory_order_relaxed) & ~bit;
    atomic_store_explicit(state, (unsigned char)(is_set ? others | bit : others),
                          memory_order_release);
}

// Whether no link of any context can have an incomplete operation.
static inline bool fs_peer_is_idle(const fs_osc_peer *peer) {
    return !(atomic_load_explicit(&peer->target->flush_state, memory_order_relaxed) &
             (FS_FLUSH_MAIN_DIRTY | FS_FLUSH_HAS_SIDES));
}

// ---- completion.c

typedef enum { FS_COMPLETE_LOCALLY, FS_COMPLETE_REMOTELY } fs_completion_kind;

// These need the lock of the link's or the endpoint's context.

static inline bool fs_link_has_reached(fs_osc_link *link, uint64_t sequence) {
    return sequence == 0 || link->component->is_complete(link, sequence);
}

// Whether all that was issued, or being issued, at the first call is complete. It does not wait.
bool fs_link_has_drained(fs_osc_link *link, fs_link_drain *drain);

void fs_endpoint_list_as_dirty(fs_endpoint *endpoint);

// Call it after issuing anything.
static inline void fs_endpoint_mark_dirty(fs_endpoint *endpoint) {
    if (FS_UNLIKELY(!fs_is_dirty(&endpoint->dirtiness))) fs_endpoint_list_as_dirty(endpoint);
}

// Sets what has been issued on its way, and gives the sequence numbers that will show its end.
void fs_endpoint_start_completion(fs_endpoint *endpoint, fs_completion_kind kind,
                                  uint64_t goals[FS_LINKS]);
bool fs_endpoint_has_reached(fs_endpoint *endpoint, const uint64_t goals[FS_LINKS]);
// Reports a failure once.
int fs_endpoint_take_failure(fs_endpoint *endpoint);

// Waits for one sequence number. It leaves a failure in place, as fs_link_complete does.
int fs_link_await(fs_osc_link *link, uint64_t sequence);

// These enter each context that they need, and wait for all that has been issued so far. The first
// leaves a failure in place, for the flush that follows to report too.
int fs_link_complete(fs_osc_link *link);
int fs_peer_complete_sides(fs_osc_peer *peer, fs_completion_kind kind);
int fs_peer_complete(fs_osc_peer *peer, fs_completion_kind kind);
int fs_win_complete_operations(fs_win *win, fs_completion_kind kind);

// Needs no lock.
static inline bool fs_win_context_is_dirty(const fs_win *win, size_t context_index) {
    return fs_is_dirty(&win->endpoints.dirty[context_index].dirtiness);
}

// ---- order.c, under the engine lock. Each link is in order by itself, or nearly. So the engine
// keeps to one link where it can, and waits only where it cannot.

// Later operations on the peer take effect after those issued so far.
int fs_peer_set_barrier(fs_osc_peer *peer);
// Operations go by message, and not by key, until that link has reached this sequence number.
void fs_peer_hold_keys(fs_osc_peer *peer, uint64_t sequence);
bool fs_peer_has_keys_held(fs_osc_peer *peer);
// For a peer on the network: whether an operation that a key could carry must go by message.
bool fs_peer_order_needs_messages(fs_osc_peer *peer, const fs_osc_operation *operation);
// Waits for whatever is before the peer's barrier, if an operation on this route could overtake it.
int fs_peer_await_barrier(fs_osc_peer *peer, fs_route next);
// Waits for whatever a message to the peer could overtake on the other links.
int fs_peer_await_other_routes(fs_osc_peer *peer);
// Whether a message that is sent now takes effect after all that has gone by this route.
bool fs_peer_precedes_message(fs_osc_peer *peer, fs_route route);

#endif

// The messages that the engines of a window's ranks send each other. Engine lock.
#ifndef FS_OSC_ENDPOINT_MESSAGE_H
#define FS_OSC_ENDPOINT_MESSAGE_H

#include "osc/components.h"
#include "osc/endpoint/endpoint.h"

typedef enum {
    // Questions
    FS_MESSAGE_DESCRIBE, // the window descriptor, and the key of the exposure with this index
    FS_MESSAGE_LOCATE,   // the attached region at this address
    FS_MESSAGE_LEASE,    // a lease on the word at this address
    // Requests, which keep their place among the operations
    FS_MESSAGE_LOCK,     // exclusive, or not
    FS_MESSAGE_UNLOCK,   // the same
    FS_MESSAGE_NOTIFY,   // raise this counter
    FS_MESSAGE_COMPLETE, // MPI_Win_complete
    // Signals, which overtake what is held up
    FS_MESSAGE_POST,           // MPI_Win_post
    FS_MESSAGE_REVOKE,         // the region at this address is being detached
    FS_MESSAGE_REVOKED,        // the sender has forgotten it
    FS_MESSAGE_LEASE_RECALL,   // give back the lease in this slot
    FS_MESSAGE_LEASE_RETURNED, // the sender's atomics under it are complete
    // See sync/gate_tree.c.
    FS_MESSAGE_GATE_WANTED,
    FS_MESSAGE_GATE_CLOSE,
    FS_MESSAGE_GATE_VACATED,
    FS_MESSAGE_GATE_OPEN,
} fs_message_kind;

// Waits for the answer.
static inline int fs_peer_ask(fs_osc_peer *peer, fs_message_kind kind, uint64_t argument,
                              void *answer, size_t bytes) {
    fs_osc_link *link = fs_peer_link(peer, FS_ROUTE_MESSAGES);
    fs_osc_by_message->ask(link, (fs_osc_message){kind, argument}, answer, bytes);
    return fs_link_complete(link);
}

static inline void fs_peer_request(fs_osc_peer *peer, fs_message_kind kind, uint64_t argument,
                                   unsigned flags) {
    fs_osc_by_message->request(fs_peer_link(peer, FS_ROUTE_MESSAGES),
                               (fs_osc_message){kind, argument}, flags);
    fs_endpoint_mark_dirty(&peer->endpoints.main);
}

static inline void fs_peer_signal(fs_osc_peer *peer, fs_message_kind kind, uint64_t argument) {
    fs_osc_by_message->signal(fs_peer_link(peer, FS_ROUTE_MESSAGES),
                              (fs_osc_message){kind, argument});
}

#endif

// Order between operations that take different routes to one peer.
#include "osc/endpoint/endpoint.h"

static bool is_past_barrier(fs_osc_link *link) { return fs_link_has_reached(link, link->barrier); }

static bool keeps_order(fs_osc_link *link, bool before_message) {
    return link->component->keeps_order && link->component->keeps_order(link, before_message);
}

bool fs_peer_precedes_message(fs_osc_peer *peer, fs_route route) {
    return keeps_order(fs_peer_link(peer, route), true);
}

// On a node, mapped memory overtakes any link, and completing one takes no help from the target. A
// peer with a barrier is reached through the main endpoint alone.
int fs_peer_set_barrier(fs_osc_peer *peer) {
    if (peer->is_local) return fs_peer_complete(peer, FS_COMPLETE_REMOTELY);
    fs_endpoint *main = &peer->endpoints.main;
    for (fs_osc_link *link = main->links; link < main->links + FS_LINKS; link++)
        link->barrier = link->last;
    peer->endpoints.has_barrier = true;
    fs_peer_drop_shortcuts(peer);
    return fs_peer_complete_sides(peer, FS_COMPLETE_REMOTELY);
}

void fs_peer_hold_keys(fs_osc_peer *peer, uint64_t sequence) {
    peer->endpoints.keys_held_until = sequence;
    fs_peer_drop_shortcuts(peer);
}

bool fs_peer_has_keys_held(fs_osc_peer *peer) {
    return !fs_link_has_reached(fs_peer_link(peer, FS_ROUTE_MESSAGES),
                                peer->endpoints.keys_held_until);
}

bool fs_peer_order_needs_messages(fs_osc_peer *peer, const fs_osc_operation *operation) {
    if (operation->notifies &&
        (operation->verb != FS_OSC_PUT || !fs_peer_precedes_message(peer, FS_ROUTE_NETWORK)))
        return true;
    return peer->endpoints.has_barrier && (!peer->win->endpoints.component->keeps_order ||
                                           !is_past_barrier(fs_peer_link(peer, FS_ROUTE_MESSAGES)));
}

int fs_peer_await_barrier(fs_osc_peer *peer, fs_route next) {
    if (FS_LIKELY(!peer->endpoints.has_barrier)) return MPI_SUCCESS;
    fs_osc_link *network = fs_peer_link(peer, FS_ROUTE_NETWORK),
                *messages = fs_peer_link(peer, FS_ROUTE_MESSAGES);
    bool is_message = next == FS_ROUTE_MESSAGES;
    if (!is_past_barrier(network) && !keeps_order(network, is_message))
        FS_TRY(fs_link_complete(network));
    if (!is_past_barrier(messages) && !(is_message && keeps_order(messages, true)))
        FS_TRY(fs_link_complete(messages));
    return MPI_SUCCESS;
}

int fs_peer_await_other_routes(fs_osc_peer *peer) {
    if (fs_peer_is_idle(peer)) return MPI_SUCCESS;
    FS_TRY(fs_peer_complete_sides(peer, FS_COMPLETE_REMOTELY));
    FS_TRY(fs_link_complete(fs_peer_link(peer, FS_ROUTE_UNMAPPED)));
    return fs_link_complete(fs_peer_link(peer, FS_ROUTE_NETWORK));
}

// Operations that raise a counter at their target once they have taken effect.
#include "osc/access/access.h"

#include "osc/endpoint/message.h"

// The notice must arrive even if this rank now computes, so a link is seen to its end.
static int notify_on_node(fs_osc_peer *peer, fs_endpoint *pending, unsigned index) {
    _Atomic uint64_t *counter = &peer->control->sync.counters[index];
    if (pending) {
        FS_TRY(fs_link_complete(fs_endpoint_link(pending, FS_ROUTE_NETWORK)));
        fs_osc_link *link = fs_endpoint_link(pending, FS_ROUTE_UNMAPPED);
        uintptr_t offset = (uintptr_t)counter - (uintptr_t)peer->control;
        fs_context_enter(link->context);
        bool follows = !fs_link_has_reached(link, link->last);
        if (follows)
            fs_osc_on_node->issue_raise(link, counter,
                                        peer->memory.descriptor.control_address + offset);
        fs_context_leave();
        if (follows) return fs_link_complete(link);
    }
    fs_osc_raise(counter, peer->node_index);
    return MPI_SUCCESS;
}

int fs_osc_issue_notifying(fs_osc_peer *peer, ptrdiff_t displacement, fs_osc_operation *operation,
                           unsigned counter) {
    fs_osc_link *network = fs_peer_link(peer, FS_ROUTE_NETWORK);
    uint64_t before = network->last;
    fs_endpoint *pending;
    operation->notifies = true;
    FS_TRY(fs_osc_issue(peer, displacement, operation, &pending));
    if (peer->is_local) return notify_on_node(peer, pending, counter);
    if (network->last != before && !fs_peer_precedes_message(peer, FS_ROUTE_NETWORK))
        FS_TRY(fs_link_complete(network));
    FS_TRY(fs_peer_await_barrier(peer, FS_ROUTE_MESSAGES));
    fs_peer_request(peer, FS_MESSAGE_NOTIFY, counter, FS_OSC_AT_ONCE);
    return MPI_SUCCESS;
}

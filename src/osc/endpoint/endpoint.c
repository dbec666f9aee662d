#include "osc/endpoint/endpoint.h"

#include "osc/components.h"

#include <stdlib.h>

static void open_endpoint(fs_endpoint *endpoint, fs_osc_peer *peer, fs_context *context) {
    const fs_win *win = peer->win;
    const fs_osc_component *components[FS_ROUTES] = {
        [FS_ROUTE_UNMAPPED] = &fs_osc_on_node->component,
        [FS_ROUTE_NETWORK] = win->endpoints.component,
        [FS_ROUTE_MESSAGES] = &fs_osc_by_message->component};
    endpoint->context = context;
    endpoint->peer = peer;
    for (fs_route route = FS_ROUTE_UNMAPPED; route < FS_ROUTES; route++)
        *fs_endpoint_link(endpoint, route) =
            (fs_osc_link){components[route], context,   peer->job_rank, win->rank,
                          peer->rank,        win->size, win->name};
}

static void close_links(fs_endpoint *endpoint) {
    for (fs_osc_link *link = endpoint->links; link < endpoint->links + FS_LINKS; link++)
        if (link->state && link->component->close_link) link->component->close_link(link);
}

static fs_endpoint *first_side(const fs_osc_peer *peer) {
    return atomic_load_explicit(&peer->endpoints.sides, memory_order_relaxed);
}

void fs_peer_open_endpoints(fs_osc_peer *peer) {
    open_endpoint(&peer->endpoints.main, peer, FS_MAIN_CONTEXT);
}

void fs_peer_close_endpoints(fs_osc_peer *peer) {
    close_links(&peer->endpoints.main);
    for (fs_endpoint *side = first_side(peer), *next; side; side = next) {
        next = side->next_side;
        close_links(side);
        free(side);
    }
}

fs_endpoint *fs_peer_endpoint_in(fs_osc_peer *peer, fs_context *context) {
    if (context == FS_MAIN_CONTEXT) return &peer->endpoints.main;
    for (fs_endpoint *side = first_side(peer); side; side = side->next_side)
        if (side->context == context) return side;
    fs_endpoint *made = FS_NEW(fs_endpoint);
    open_endpoint(made, peer, context);
    made->next_side = first_side(peer);
    atomic_store_explicit(&peer->endpoints.sides, made, memory_order_release);
    atomic_store_explicit(&peer->win->endpoints.has_sides, true, memory_order_relaxed);
    fs_peer_set_flush_state(peer, FS_FLUSH_HAS_SIDES, true);
    return made;
}

void fs_peer_drop_shortcuts(fs_osc_peer *peer) {
    fs_peer_drop_word_shortcut(peer);
    peer->endpoints.main.shortcut.offsets = (fs_span){0};
    for (fs_endpoint *side = first_side(peer); side; side = side->next_side) {
        fs_context_lock(side->context);
        side->shortcut.offsets = (fs_span){0};
        fs_context_unlock(side->context);
    }
}

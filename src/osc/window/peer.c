// What a rank knows of its peers' memory. It learns that on first use: from the node's table, or by
// asking, so creating a window exchanges nothing between nodes that grows with its size.
#include "osc/window/window.h"

#include "boot/boot.h"
#include "osc/endpoint/message.h"
#include "osc/window/dynamic.h"
#include "osc/window/region.h"

#include <stdlib.h>

static fs_control_block *control_block_of(const fs_osc_peer *peer) {
    const fs_win *win = peer->win;
    int node_rank = win->node_comm == win->comm
                        ? peer->rank
                        : fs_group_rank_of(win->node_comm->group, peer->job_rank);
    return node_rank == MPI_UNDEFINED ? NULL : fs_win_control_block(win, node_rank);
}

fs_osc_peer *fs_peer_create(fs_win *win, int rank) {
    fs_osc_peer *peer = win->targets[rank].peer = FS_NEW(fs_osc_peer);
    peer->win = win;
    peer->rank = rank;
    peer->job_rank = fs_group_world_rank(win->comm->group, rank);
    peer->node_index = fs_job_node_index_of(peer->job_rank);
    peer->is_local = rank == win->rank || (peer->node_index >= 0 && !win->endpoints.network_only);
    peer->control = control_block_of(peer);
    peer->target = &win->targets[rank];
    fs_peer_open_endpoints(peer);
    LIST_INSERT_HEAD(&win->peers, peer, in_all);
    return peer;
}

void fs_peer_destroy(fs_osc_peer *peer) {
    const fs_osc_component *component = peer->win->endpoints.component;
    LIST_REMOVE(peer, in_all);
    fs_peer_forget_regions(peer);
    fs_region_close(peer, &peer->memory.whole);
    if (peer->memory.has_keys && component->forget) component->forget(peer->memory.lock_key);
    fs_peer_close_endpoints(peer);
    free(peer);
}

static int adopt(fs_osc_peer *peer, const fs_window_descriptor *descriptor) {
    fs_peer_memory *known = &peer->memory;
    if (known->is_known) return MPI_SUCCESS;
    known->descriptor = *descriptor;
    known->whole.extent = descriptor->memory;
    FS_TRY(fs_region_map(peer, &known->whole));
    known->is_known = true;
    return MPI_SUCCESS;
}

// Several threads may ask at once, and the first answer is kept. Both questions share a round trip.
int fs_peer_learn_keys(fs_osc_peer *peer) {
    fs_peer_memory *known = &peer->memory;
    if (known->has_keys) return MPI_SUCCESS;
    bool uses_keys = peer->win->endpoints.capabilities.uses_keys;
    fs_description memory = {0}, lock = {0};
    if (uses_keys)
        fs_osc_by_message->ask(fs_peer_link(peer, FS_ROUTE_MESSAGES),
                               (fs_osc_message){FS_MESSAGE_DESCRIBE, FS_EXPOSE_LOCK}, &lock,
                               sizeof lock);
    FS_TRY(fs_peer_ask(peer, FS_MESSAGE_DESCRIBE, FS_EXPOSE_MEMORY, &memory, sizeof memory));
    FS_TRY(adopt(peer, &memory.descriptor));
    if (known->has_keys || !uses_keys) return MPI_SUCCESS;
    FS_TRY(fs_region_import(peer, &known->whole, &memory.key));
    fs_osc_link *network = fs_peer_link(peer, FS_ROUTE_NETWORK);
    FS_TRY(network->component->import(network, &lock.key, &known->lock_key));
    known->has_keys = true;
    return MPI_SUCCESS;
}

int fs_peer_learn(fs_osc_peer *peer) {
    if (peer->memory.is_known) return MPI_SUCCESS;
    bool needs_keys = !peer->is_local && peer->win->endpoints.capabilities.uses_keys;
    return peer->control && !needs_keys ? adopt(peer, &peer->control->descriptor)
                                        : fs_peer_learn_keys(peer);
}

void fs_win_describe(const fs_win *win, uint64_t exposure_index, fs_osc_answer *answer) {
    void *exposure = exposure_index < FS_EXPOSURES ? win->memory.exposures[exposure_index] : NULL;
    fs_region_describe(win, &win->control->descriptor, exposure, answer);
}

// The same rank on every node, whether or not its memory is mapped there.
static int first_with_memory(fs_win *win, fs_osc_peer **out) {
    for (int rank = 0; rank < win->comm->size; rank++) {
        *out = fs_peer_at(win, rank);
        FS_TRY(fs_peer_learn(*out));
        if ((*out)->memory.descriptor.memory.bytes > 0) return MPI_SUCCESS;
    }
    *out = fs_peer_at(win, win->rank);
    return MPI_SUCCESS;
}

int fs_win_find_segment(fs_win *win, int rank, fs_osc_peer **out) {
    if (win->flavor == MPI_WIN_FLAVOR_DYNAMIC)
        return fs_error(MPI_ERR_RMA_FLAVOR, "a dynamic window has no segments to query");
    if (rank == MPI_PROC_NULL) return first_with_memory(win, out);
    *out = fs_peer_at(win, rank);
    return fs_peer_learn(*out);
}

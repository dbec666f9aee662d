// What a rank knows of its peers' memory. It learns that on first use: from the node's table, or by
// asking, so creating a window exchanges nothing between nodes that grows with its size.
#include "osc/fast.h"

#include "boot/boot.h"
#include "core/wait.h"
#include "osc/memcheck.h"
#include "osc/pt2pt/pt2pt.h"

#include <stdlib.h>

static struct fs_osc_seat *seat_of(fs_win *win, int rank) {
    if (win->node_comm == win->comm) return &win->table->seats[rank];
    int local =
        fs_group_rank_of(win->node_comm->group, fs_group_world_rank(win->comm->group, rank));
    return local == MPI_UNDEFINED ? NULL : &win->table->seats[local];
}

fs_osc_peer *fs_osc_peer_create(fs_win *win, int rank) {
    int job_rank = fs_group_world_rank(win->comm->group, rank);
    fs_osc_peer *peer = win->targets[rank].peer = FS_NEW(fs_osc_peer);
    peer->win = win;
    peer->rank = rank;
    peer->target = &win->targets[rank];
    peer->owner = fs_job_node_index_of(job_rank);
    peer->is_local = rank == win->rank || (peer->owner >= 0 && !win->network_only);
    for (fs_osc_link_kind kind = 0; kind < FS_LINKS; kind++)
        peer->links[kind] = (fs_osc_link){job_rank, win->comm->context, win->rank, rank, win->size};
    peer->seat = seat_of(win, rank);
    if (peer->is_local && !win->component->atomic) peer->lock_word = &peer->seat->lock;
    STAILQ_INIT(&peer->held_up);
    LIST_INSERT_HEAD(&win->peers, peer, in_all);
    return peer;
}

void fs_osc_peer_destroy(fs_osc_peer *peer) {
    const fs_win *win = peer->win;
    fs_osc_peer_abandon_requests(peer);
    fs_list_cache_clear(&peer->lists);
    fs_osc_peer_forget_lock(peer);
    fs_osc_peer_forget_regions(peer);
    fs_osc_region_close(peer, &peer->memory);
    if (peer->has_keys && win->component->forget) win->component->forget(peer->lock_key);
    for (fs_osc_link_kind kind = 0; kind < FS_LINKS; kind++)
        if (peer->links[kind].state && fs_osc_carrier(win, kind)->unlink)
            fs_osc_carrier(win, kind)->unlink(&peer->links[kind]);
    free(peer);
}

int fs_osc_region_map(const fs_osc_peer *peer, fs_osc_region *region) {
    const fs_osc_extent *extent = &region->extent;
    fs_span span = {extent->address, extent->address + extent->bytes};
    if (peer->rank == peer->win->rank) {
        region->shift = 0;
    } else if (peer->owner >= 0 && extent->shared.arena) {
        void *here;
        FS_TRY(fs_heap_map(&extent->shared, &here));
        region->shift = (uintptr_t)here - extent->address;
    } else if (peer->is_local && extent->moved_to) {
        span = fs_remap_interior(extent->address, extent->bytes);
        FS_TRY(fs_remap_view(span, extent->moved_to, &region->shift));
    } else {
        return MPI_SUCCESS;
    }
    region->mapped = span;
    return MPI_SUCCESS;
}

int fs_osc_region_import(fs_osc_peer *peer, fs_osc_region *region, const fs_osc_key *key) {
    if (key->bytes == 0 || region->is_imported) return MPI_SUCCESS;
    FS_TRY(peer->win->component->import(&peer->links[FS_LINK_NETWORK], key, &region->imported));
    region->is_imported = true;
    return MPI_SUCCESS;
}

void fs_osc_region_close(fs_osc_peer *peer, fs_osc_region *region) {
    const fs_osc_component *component = peer->win->component;
    if (region->mapped.high && peer->rank != peer->win->rank) {
        fs_osc_define_mapped(region); // for the memory's next use
        if (region->extent.moved_to)
            fs_remap_close_view(region->mapped, region->shift);
        else
            fs_heap_unmap(&region->extent.shared);
    }
    if (region->is_imported && component->forget) component->forget(region->imported);
}

void fs_osc_peer_ask(fs_osc_peer *peer, fs_wire_kind kind, uint64_t argument, void *answer,
                     size_t bytes) {
    fs_osc_link *link = &peer->links[FS_LINK_MESSAGES];
    uint64_t ticket = fs_osc_pt2pt_ask(link, kind, argument, answer, bytes);
    FS_WAIT_UNTIL(fs_osc_pt2pt.is_complete(link, ticket));
}

// Done once, before any epoch raises the limits, so that a fast path never sees these change.
static void prepare_fast_paths(fs_osc_peer *peer) {
    fs_span mapped = peer->memory.mapped;
    if (!peer->is_local || mapped.low == mapped.high || peer->card.unit > FS_OSC_FAST_UNIT_MAX)
        return;
    fs_osc_target *target = peer->target;
    uintptr_t address = peer->memory.extent.address;
    target->address = (uint32_t)address;
    target->base = address + peer->memory.shift;
    target->lead = mapped.low - address;
    target->unit = peer->card.unit;
    target->locks = &fs_node.mailboxes[peer->owner];
    target->has_words = peer->card.word_mode && peer->win->component == &fs_osc_sm;
    peer->open_bytes = mapped.high - address;
    peer->accumulate_bytes = peer->card.word_mode ? 0 : peer->open_bytes;
}

static int adopt_card(fs_osc_peer *peer, const fs_osc_card *card) {
    if (peer->is_known) return MPI_SUCCESS;
    peer->card = *card;
    peer->memory.extent = card->memory;
    FS_TRY(fs_osc_region_map(peer, &peer->memory));
    prepare_fast_paths(peer);
    peer->is_known = true;
    return MPI_SUCCESS;
}

// Several threads may ask at once; the first answer is kept.
int fs_osc_peer_describe(fs_osc_peer *peer) {
    if (peer->has_keys) return MPI_SUCCESS;
    const fs_osc_component *component = peer->win->component;
    fs_osc_description memory = {0}, lock = {0};
    if (component->import)
        fs_osc_pt2pt_ask(&peer->links[FS_LINK_MESSAGES], FS_WIRE_DESCRIBE, FS_EXPOSE_LOCK, &lock,
                         sizeof lock);
    fs_osc_peer_ask(peer, FS_WIRE_DESCRIBE, FS_EXPOSE_MEMORY, &memory, sizeof memory);
    FS_TRY(adopt_card(peer, &memory.card));
    if (peer->has_keys || !component->import) return MPI_SUCCESS;
    FS_TRY(fs_osc_region_import(peer, &peer->memory, &memory.key));
    FS_TRY(component->import(&peer->links[FS_LINK_NETWORK], &lock.key, &peer->lock_key));
    peer->has_keys = true;
    return MPI_SUCCESS;
}

int fs_osc_peer_learn(fs_osc_peer *peer) {
    if (peer->is_known) return MPI_SUCCESS;
    bool needs_keys = !peer->is_local && peer->win->component->import;
    return peer->seat && !needs_keys ? adopt_card(peer, &peer->seat->card)
                                     : fs_osc_peer_describe(peer);
}

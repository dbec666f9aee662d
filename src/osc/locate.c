// The regions of a peer's dynamic window, as an origin comes to know them.
#include "osc/window.h"

#include "datatype/walk.h"

#include <search.h>
#include <stdlib.h>

static bool holds(const fs_osc_region *region, uintptr_t low, uintptr_t high) {
    return low >= region->extent.address && low < high &&
           high <= region->extent.address + region->extent.bytes;
}

static int remember(fs_osc_peer *peer, const fs_osc_description *location) {
    fs_osc_region *region = FS_NEW(fs_osc_region);
    region->extent = location->card.memory;
    int status = peer->is_local ? fs_osc_region_map(peer, region)
                                : fs_osc_region_import(peer, region, &location->key);
    if (status != MPI_SUCCESS)
        free(region);
    else if (!tsearch(region, &peer->regions, fs_osc_region_compare))
        fs_fatal("out of memory for the index of a peer's regions");
    return status;
}

static int not_attached(const fs_osc_peer *peer, uintptr_t address) {
    return fs_error(MPI_ERR_RMA_RANGE, "target rank %d has no memory attached at %p", peer->rank,
                    (void *)address);
}

static int region_at(fs_osc_peer *peer, uintptr_t address, fs_osc_region **out) {
    *out = peer->recent_region;
    if (*out && holds(*out, address, address + 1)) return MPI_SUCCESS;
    if (peer->rank == peer->win->rank) {
        *out = fs_win_attached_at(peer->win, address);
        return *out ? MPI_SUCCESS : not_attached(peer, address);
    }
    while (!(*out = fs_osc_region_find(&peer->regions, address, 1))) {
        unsigned revocations = peer->revocations;
        fs_osc_description answer = {0};
        fs_osc_peer_ask(peer, FS_WIRE_LOCATE, address, &answer, sizeof answer);
        if (answer.card.memory.bytes == 0) return not_attached(peer, address);
        // During the wait it may have been revoked, or another thread may have learnt of it.
        if (revocations == peer->revocations && !fs_osc_region_find(&peer->regions, address, 1))
            FS_TRY(remember(peer, &answer));
    }
    peer->recent_region = *out;
    return MPI_SUCCESS;
}

static int check_block(fs_osc_peer *peer, uintptr_t address, size_t bytes) {
    if (address + bytes < address) return not_attached(peer, address);
    for (uintptr_t end = address + bytes; address < end;) {
        fs_osc_region *region;
        FS_TRY(region_at(peer, address, &region));
        address = region->extent.address + region->extent.bytes;
    }
    return MPI_SUCCESS;
}

static int check_blocks(fs_osc_peer *peer, const fs_buffer *target) {
    for (fs_block_walk walk = {target, fs_buffer_bytes(target)}; fs_block_walk_next(&walk);)
        FS_TRY(check_block(peer, walk.address, walk.length));
    return MPI_SUCCESS;
}

int fs_osc_peer_locate(fs_osc_peer *peer, const fs_buffer *target, uintptr_t low, uintptr_t high,
                       fs_osc_region **out) {
    if (FS_UNLIKELY(high < low)) return not_attached(peer, low);
    fs_osc_region *region;
    FS_TRY(region_at(peer, low, &region));
    *out = holds(region, low, high) ? region : NULL;
    return *out ? MPI_SUCCESS : check_blocks(peer, target);
}

static void forget(fs_osc_peer *peer, fs_osc_region *region) {
    tdelete(region, &peer->regions, fs_osc_region_compare);
    fs_osc_region_close(peer, region);
    free(region);
    peer->recent_region = NULL;
    fs_osc_peer_drop_shortcut(peer);
}

void fs_osc_peer_revoke(fs_osc_peer *peer, uintptr_t address) {
    fs_osc_region *region = fs_osc_region_find(&peer->regions, address, 1);
    if (region) forget(peer, region);
    peer->revocations++;
}

void fs_osc_peer_forget_regions(fs_osc_peer *peer) {
    while (peer->regions) forget(peer, *(fs_osc_region **)peer->regions);
}

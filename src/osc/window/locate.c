// The regions of a peer's dynamic window, as an origin comes to know them.
#include "osc/window/dynamic.h"

#include "datatype/walk.h"
#include "osc/endpoint/message.h"
#include "osc/window/region.h"

#include <stdlib.h>

static bool holds(const fs_region *region, fs_span span) {
    return span.low < span.high && fs_span_holds(fs_region_span(region), span);
}

static int remember(fs_osc_peer *peer, const fs_description *location) {
    fs_region *region = FS_NEW(fs_region);
    region->extent = location->descriptor.memory;
    int status = peer->is_local ? fs_region_map(peer, region)
                                : fs_region_import(peer, region, &location->key);
    if (status == MPI_SUCCESS)
        fs_region_insert(&peer->memory.regions, region);
    else
        free(region);
    return status;
}

static int not_attached(const fs_osc_peer *peer, uintptr_t address) {
    return fs_error(MPI_ERR_RMA_RANGE, "target rank %d has no memory attached at %p", peer->rank,
                    (void *)address);
}

static int unavailable(const fs_osc_peer *peer, uintptr_t address, bool is_detached) {
    if (!is_detached) return not_attached(peer, address);
    return fs_error(MPI_ERR_RMA_RANGE,
                    "target rank %d has already detached its memory at %p; if that memory is still "
                    "there, FARSIDE_ALLOW_DETACHED=1 allows the access",
                    peer->rank, (void *)address);
}

static int region_at(fs_osc_peer *peer, uintptr_t address, fs_region **out) {
    fs_peer_memory *known = &peer->memory;
    *out = known->recent;
    if (*out && holds(*out, (fs_span){address, address + 1})) return MPI_SUCCESS;
    if (peer->rank == peer->win->rank) {
        *out = fs_win_attached_at(peer->win, address);
        return *out ? MPI_SUCCESS
                    : unavailable(peer, address, fs_win_has_detached(peer->win, address));
    }
    while (!(*out = fs_region_find(&known->regions, address, 1))) {
        unsigned revocations = known->revocations;
        fs_description answer = {0};
        FS_TRY(fs_peer_ask(peer, FS_MESSAGE_LOCATE, address, &answer, sizeof answer));
        // An answer without bytes has an address only if the memory was detached.
        if (answer.descriptor.memory.bytes == 0)
            return unavailable(peer, address, answer.descriptor.memory.address != 0);
        // During the wait it may have been revoked, or another thread may have learnt of it.
        if (revocations == known->revocations && !fs_region_find(&known->regions, address, 1))
            FS_TRY(remember(peer, &answer));
    }
    known->recent = *out;
    return MPI_SUCCESS;
}

static int check_block(fs_osc_peer *peer, uintptr_t address, size_t bytes) {
    if (address + bytes < address) return not_attached(peer, address);
    for (uintptr_t end = address + bytes; address < end;) {
        fs_region *region;
        FS_TRY(region_at(peer, address, &region));
        address = fs_region_span(region).high;
    }
    return MPI_SUCCESS;
}

static int check_blocks(fs_osc_peer *peer, const fs_buffer *target) {
    for (fs_block_walk walk = {target, fs_buffer_bytes(target)}; fs_block_walk_next(&walk);)
        FS_TRY(check_block(peer, walk.address, walk.length));
    return MPI_SUCCESS;
}

int fs_peer_locate(fs_osc_peer *peer, const fs_buffer *target, fs_span touched, fs_region **out) {
    if (FS_UNLIKELY(touched.high < touched.low)) return not_attached(peer, touched.low);
    fs_region *region;
    FS_TRY(region_at(peer, touched.low, &region));
    *out = holds(region, touched) ? region : NULL;
    return *out ? MPI_SUCCESS : check_blocks(peer, target);
}

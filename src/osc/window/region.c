#include "osc/window/region.h"

#include "osc/endpoint/endpoint.h"
#include "osc/window/memcheck.h"
#include "osc/window/remap/remap.h"

#include <search.h>

_Static_assert(sizeof(fs_description) <= sizeof((fs_osc_answer){0}.data), "an answer holds it");

void fs_region_describe(const fs_win *win, const fs_window_descriptor *descriptor, void *exposure,
                        fs_osc_answer *answer) {
    fs_description *description = (fs_description *)answer->data;
    description->descriptor = *descriptor;
    description->key.bytes = 0;
    if (exposure) win->endpoints.component->pack_key(exposure, &description->key);
    answer->bytes = offsetof(fs_description, key.packed) + description->key.bytes;
}

int fs_region_map(const fs_osc_peer *peer, fs_region *region) {
    const fs_osc_extent *extent = &region->extent;
    fs_span span = fs_region_span(region);
    if (peer->rank == peer->win->rank) {
        region->shift = 0;
    } else if (peer->node_index >= 0 && extent->shared.arena) {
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

int fs_region_import(fs_osc_peer *peer, fs_region *region, const fs_osc_key *key) {
    if (key->bytes == 0 || region->is_imported) return MPI_SUCCESS;
    fs_osc_link *link = fs_peer_link(peer, FS_ROUTE_NETWORK);
    FS_TRY(link->component->import(link, key, &region->imported));
    region->is_imported = true;
    return MPI_SUCCESS;
}

void fs_region_close(const fs_osc_peer *peer, const fs_region *region) {
    const fs_osc_component *component = peer->win->endpoints.component;
    if (region->mapped.high && peer->rank != peer->win->rank) {
        fs_region_tell_memcheck(region); // for the memory's next use
        if (region->extent.moved_to)
            fs_remap_close_view(region->mapped, region->shift);
        else
            fs_heap_unmap(&region->extent.shared);
    }
    if (region->is_imported && component->forget) component->forget(region->imported);
}

// Orders regions by address, with overlap as equality. A region begins with its extent.
static int compare(const void *left, const void *right) {
    const fs_osc_extent *a = left, *b = right;
    return (a->address > b->address + (b->bytes - 1)) - (a->address + (a->bytes - 1) < b->address);
}

void fs_region_insert(void **tree, fs_region *region) {
    if (!tsearch(region, tree, compare)) fs_fatal("out of memory for an index of regions");
}

void fs_region_remove(void **tree, const fs_region *region) { tdelete(region, tree, compare); }

fs_region *fs_region_find(void *const *tree, uintptr_t address, size_t bytes) {
    fs_region **found = tfind(&(fs_osc_extent){address, bytes}, tree, compare);
    return found ? *found : NULL;
}

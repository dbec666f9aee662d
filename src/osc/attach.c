// A dynamic window's own regions. Peers look a region up once and then keep its key, so detaching
// it waits until each of them has dropped that key: the same address may be attached again.
#include "osc/window.h"

#include "core/log.h"
#include "core/map.h"
#include "core/wait.h"
#include "osc/memcheck.h"
#include "osc/pt2pt/pt2pt.h"

#include <search.h>
#include <stdlib.h>

typedef struct {
    fs_osc_region region; // first, for fs_osc_region_compare
    fs_osc_tenancy tenancy;
    void *exposure;
    fs_map holders; // the peers that have looked it up, by rank
} attachment;

struct fs_osc_attached {
    void *tree;
    fs_map empties; // how many regions of no bytes start at each address
    size_t revocations_due;
};

int fs_osc_region_compare(const void *left, const void *right) {
    const fs_osc_extent *a = left, *b = right;
    return (a->address > b->address + (b->bytes - 1)) - (a->address + (a->bytes - 1) < b->address);
}

fs_osc_region *fs_osc_region_find(void *const *tree, uintptr_t address, size_t bytes) {
    fs_osc_region **found = tfind(&(fs_osc_extent){address, bytes}, tree, fs_osc_region_compare);
    return found ? *found : NULL;
}

fs_osc_region *fs_win_attached_at(fs_win *win, uintptr_t address) {
    return win->attached ? fs_osc_region_find(&win->attached->tree, address, 1) : NULL;
}

bool fs_win_covers(fs_win *win, uintptr_t address, size_t bytes) {
    if (address + bytes < address) return false;
    if (win->flavor != MPI_WIN_FLAVOR_DYNAMIC)
        return address >= (uintptr_t)win->base &&
               address + bytes <= (uintptr_t)win->base + win->bytes;
    for (uintptr_t end = address + bytes; address < end;) {
        const fs_osc_region *region = fs_win_attached_at(win, address);
        if (!region) return false;
        address = region->extent.address + region->extent.bytes;
    }
    return true;
}

static int check_dynamic(fs_win *win) {
    if (win->flavor != MPI_WIN_FLAVOR_DYNAMIC)
        return fs_error(MPI_ERR_RMA_FLAVOR, "the window was not made by MPI_Win_create_dynamic");
    if (!win->attached) win->attached = FS_NEW(struct fs_osc_attached);
    return MPI_SUCCESS;
}

static bool count_empty(fs_map *empties, const void *base, int change) {
    intptr_t count = (intptr_t)fs_map_find(empties, (uintptr_t)base) + change;
    if (count > 0) fs_map_set(empties, (uintptr_t)base, (void *)count);
    if (count == 0) fs_map_remove(empties, (uintptr_t)base);
    return count >= 0;
}

// A region that the network cannot register has no key, and is reached by messages.
static void expose(const fs_win *win, attachment *made, void *base, size_t bytes) {
    if (win->component->expose &&
        win->component->expose(base, bytes, &made->exposure) != MPI_SUCCESS)
        fs_verbose("osc", "messages will serve the region at %p: %s", base, fs_error_cause());
}

int fs_win_attach(fs_win *win, void *base, size_t bytes) {
    FS_TRY(check_dynamic(win));
    if (bytes == 0) {
        count_empty(&win->attached->empties, base, 1);
        return MPI_SUCCESS;
    }
    const fs_osc_region *other = fs_osc_region_find(&win->attached->tree, (uintptr_t)base, bytes);
    if (other)
        return fs_error(MPI_ERR_RMA_ATTACH, "%zu bytes at %p overlap the %zu attached at %p", bytes,
                        base, (size_t)other->extent.bytes, (void *)other->extent.address);
    // It is listed first, against other threads. No peer knows of it before this call returns.
    attachment *made = FS_NEW(attachment);
    made->region =
        (fs_osc_region){{(uintptr_t)base, bytes}, {(uintptr_t)base, (uintptr_t)base + bytes}};
    if (!tsearch(made, &win->attached->tree, fs_osc_region_compare))
        fs_fatal("out of memory for the index of attached regions");
    made->region.extent = fs_win_take_memory(win, base, bytes, &made->tenancy);
    expose(win, made, base, bytes);
    fs_osc_define_own(&made->region.extent, made->exposure);
    return MPI_SUCCESS;
}

void fs_win_locate(fs_win *win, uintptr_t address, fs_osc_peer *asker, fs_osc_description *out) {
    attachment *found = (attachment *)fs_win_attached_at(win, address);
    if (!found) return;
    out->card.memory = found->region.extent;
    if (found->exposure) win->component->pack_key(found->exposure, &out->key);
    fs_map_set(&found->holders, (uint64_t)asker->rank, asker);
}

static void destroy(const fs_win *win, attachment *region) {
    fs_map_clear(&region->holders, NULL);
    if (region->exposure) win->component->withdraw(region->exposure);
    fs_osc_tenancy_end(&region->tenancy);
    free(region);
}

void fs_win_take_revoked(fs_win *win) {
    if (win->attached && win->attached->revocations_due) win->attached->revocations_due--;
}

int fs_win_detach(fs_win *win, const void *base) {
    FS_TRY(check_dynamic(win));
    struct fs_osc_attached *attached = win->attached;
    attachment *found = (attachment *)fs_win_attached_at(win, (uintptr_t)base);
    if (!found || found->region.extent.address != (uintptr_t)base) {
        if (count_empty(&attached->empties, base, -1)) return MPI_SUCCESS;
        return fs_error(MPI_ERR_BASE, "no attached region starts at %p", base);
    }
    tdelete(found, &attached->tree, fs_osc_region_compare);
    fs_osc_peer_drop_shortcut(fs_osc_peer_at(win, win->rank)); // this rank is never a holder
    for (size_t i = 0; i < found->holders.capacity; i++) {
        const fs_osc_peer *holder = found->holders.entries[i].value;
        if (holder)
            fs_osc_pt2pt_tell(&holder->links[FS_LINK_MESSAGES], FS_WIRE_REVOKE, (uintptr_t)base);
    }
    attached->revocations_due += found->holders.count;
    FS_WAIT_UNTIL(attached->revocations_due == 0);
    destroy(win, found);
    return MPI_SUCCESS;
}

void fs_win_detach_all(fs_win *win) {
    if (!win->attached) return;
    while (win->attached->tree) {
        attachment *root = *(attachment **)win->attached->tree;
        tdelete(root, &win->attached->tree, fs_osc_region_compare);
        destroy(win, root);
    }
    fs_map_clear(&win->attached->empties, NULL);
    free(win->attached);
}

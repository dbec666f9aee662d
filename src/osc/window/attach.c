// A dynamic window's own regions.
#include "osc/window/dynamic.h"

#include "core/log.h"
#include "core/map.h"
#include "core/settings.h"
#include "core/wait.h"
#include "osc/endpoint/message.h"
#include "osc/window/lease_owner.h"
#include "osc/window/memcheck.h"
#include "osc/window/region.h"
#include "osc/window/window.h"

#include <stdlib.h>

enum { MOST_DETACHED = 1024 };

typedef struct attachment {
    fs_region region; // first, as the tree holds regions
    fs_user_region user_region;
    void *exposure;
    fs_map holders;                 // the peers that have looked it up, by rank
    TAILQ_ENTRY(attachment) by_age; // once it is detached
} attachment;

struct fs_attached_regions {
    void *tree;
    fs_map empties; // how many regions of no bytes start at each address
    size_t revocations_due;
    // The ranges that were detached last, and that no attached region overlaps. They hold nothing
    // of the memory, so peers can reach them only as they reach unmapped memory without a key.
    void *detached_tree;
    TAILQ_HEAD(, attachment) detached;
    size_t detached_count;
};

bool fs_win_has_detached(const fs_win *win, uintptr_t address) {
    return win->memory.attached && fs_region_find(&win->memory.attached->detached_tree, address, 1);
}

fs_region *fs_win_attached_at(fs_win *win, uintptr_t address) {
    const struct fs_attached_regions *attached = win->memory.attached;
    if (!attached) return NULL;
    fs_region *found = fs_region_find(&attached->tree, address, 1);
    if (found || !fs_setting_enabled(FS_SETTING_ALLOW_DETACHED)) return found;
    return fs_region_find(&attached->detached_tree, address, 1);
}

bool fs_win_covers(fs_win *win, uintptr_t address, size_t bytes) {
    if (address + bytes < address) return false;
    if (win->flavor != MPI_WIN_FLAVOR_DYNAMIC)
        return address >= (uintptr_t)win->base &&
               address + bytes <= (uintptr_t)win->base + win->bytes;
    for (uintptr_t end = address + bytes; address < end;) {
        const fs_region *region = fs_win_attached_at(win, address);
        if (!region) return false;
        address = fs_region_span(region).high;
    }
    return true;
}

fs_exposed_memory fs_win_exposed_at(fs_win *win, uintptr_t address) {
    if (win->flavor != MPI_WIN_FLAVOR_DYNAMIC)
        return (fs_exposed_memory){fs_span_of(win->base, win->bytes),
                                   win->memory.exposures[FS_EXPOSE_MEMORY]};
    const attachment *found = (const attachment *)fs_win_attached_at(win, address);
    return found ? (fs_exposed_memory){fs_region_span(&found->region), found->exposure}
                 : (fs_exposed_memory){0};
}

static int check_dynamic(fs_win *win) {
    if (win->flavor != MPI_WIN_FLAVOR_DYNAMIC)
        return fs_error(MPI_ERR_RMA_FLAVOR, "the window was not made by MPI_Win_create_dynamic");
    if (win->memory.attached) return MPI_SUCCESS;
    win->memory.attached = FS_NEW(struct fs_attached_regions);
    TAILQ_INIT(&win->memory.attached->detached);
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
    if (win->endpoints.capabilities.uses_keys &&
        win->endpoints.component->expose(base, bytes, &made->exposure) != MPI_SUCCESS)
        fs_verbose("osc", "messages will serve the region at %p: %s", base, fs_error_cause());
}

static attachment *bare_attachment(uintptr_t address, size_t bytes) {
    attachment *made = FS_NEW(attachment);
    made->region = (fs_region){{address, bytes}, {address, address + bytes}};
    return made;
}

// Has the peers drop what they know of a region. It does not touch the region once it waits.
static void revoke_from_peers(fs_win *win, attachment *region) {
    struct fs_attached_regions *attached = win->memory.attached;
    fs_osc_peer *self = win->targets[win->rank].peer; // which is never among the holders
    if (self) fs_peer_drop_shortcuts(self);
    fs_map holders = region->holders;
    uintptr_t address = region->region.extent.address;
    region->holders = (fs_map){0};
    attached->revocations_due += holders.count;
    for (size_t i = 0; i < holders.capacity; i++) {
        fs_osc_peer *holder = holders.entries[i].value;
        if (holder) fs_peer_signal(holder, FS_MESSAGE_REVOKE, address);
    }
    fs_map_clear(&holders, NULL);
    FS_WAIT_UNTIL(attached->revocations_due == 0);
}

// A range that peers hold is only revoked, and stays listed for those that ask meanwhile. So the
// caller must look again.
static void retire_detached(fs_win *win, attachment *range) {
    struct fs_attached_regions *attached = win->memory.attached;
    if (range->holders.count) {
        revoke_from_peers(win, range);
        return;
    }
    fs_osc_peer *self = win->targets[win->rank].peer;
    if (self && fs_setting_enabled(FS_SETTING_ALLOW_DETACHED)) fs_peer_drop_shortcuts(self);
    fs_region_remove(&attached->detached_tree, &range->region);
    TAILQ_REMOVE(&attached->detached, range, by_age);
    attached->detached_count--;
    free(range);
}

int fs_win_attach(fs_win *win, void *base, size_t bytes) {
    FS_TRY(check_dynamic(win));
    if (bytes == 0) {
        count_empty(&win->memory.attached->empties, base, 1);
        return MPI_SUCCESS;
    }
    for (fs_region *old;
         (old = fs_region_find(&win->memory.attached->detached_tree, (uintptr_t)base, bytes));)
        retire_detached(win, (attachment *)old);
    const fs_region *other = fs_region_find(&win->memory.attached->tree, (uintptr_t)base, bytes);
    if (other)
        return fs_error(MPI_ERR_RMA_ATTACH, "%zu bytes at %p overlap the %zu attached at %p", bytes,
                        base, (size_t)other->extent.bytes, (void *)other->extent.address);
    // It is listed first, against other threads. No peer knows of it before this call returns.
    attachment *made = bare_attachment((uintptr_t)base, bytes);
    fs_region_insert(&win->memory.attached->tree, &made->region);
    made->region.extent = fs_user_region_open(&made->user_region, win, base, bytes);
    expose(win, made, base, bytes);
    fs_extent_tell_memcheck(&made->region.extent, made->exposure);
    return MPI_SUCCESS;
}

// The asker will be told when the region is detached.
void fs_win_describe_attached(fs_osc_peer *asker, uintptr_t address, fs_osc_answer *answer) {
    attachment *found = (attachment *)fs_win_attached_at(asker->win, address);
    if (!found && fs_win_has_detached(asker->win, address))
        fs_region_describe(asker->win, &(fs_window_descriptor){.memory.address = address}, NULL,
                           answer);
    if (!found) return;
    fs_region_describe(asker->win, &(fs_window_descriptor){found->region.extent}, found->exposure,
                       answer);
    fs_map_set(&found->holders, (uint64_t)asker->rank, asker);
}

static void destroy(const fs_win *win, attachment *region) {
    fs_map_clear(&region->holders, NULL);
    if (region->exposure) {
        fs_win_recall_leases(win, region->exposure);
        win->endpoints.component->withdraw(region->exposure);
    }
    fs_user_region_close(&region->user_region);
    free(region);
}

void fs_win_take_revoked(fs_win *win) {
    if (win->memory.attached && win->memory.attached->revocations_due)
        win->memory.attached->revocations_due--;
}

int fs_win_detach(fs_win *win, const void *base) {
    FS_TRY(check_dynamic(win));
    struct fs_attached_regions *attached = win->memory.attached;
    attachment *found = (attachment *)fs_region_find(&attached->tree, (uintptr_t)base, 1);
    if (!found || found->region.extent.address != (uintptr_t)base) {
        if (count_empty(&attached->empties, base, -1)) return MPI_SUCCESS;
        return fs_error(MPI_ERR_BASE, "no attached region starts at %p", base);
    }
    fs_region_remove(&attached->tree, &found->region);
    attachment *range = bare_attachment((uintptr_t)base, found->region.extent.bytes);
    fs_region_insert(&attached->detached_tree, &range->region);
    TAILQ_INSERT_TAIL(&attached->detached, range, by_age);
    attached->detached_count++;
    revoke_from_peers(win, found);
    destroy(win, found);
    while (attached->detached_count > MOST_DETACHED)
        retire_detached(win, TAILQ_FIRST(&attached->detached));
    return MPI_SUCCESS;
}

static void destroy_all(const fs_win *win, void **tree) {
    while (*tree) {
        fs_region *root = fs_region_any(*tree);
        fs_region_remove(tree, root);
        destroy(win, (attachment *)root);
    }
}

void fs_win_detach_all(fs_win *win) {
    if (!win->memory.attached) return;
    destroy_all(win, &win->memory.attached->tree);
    destroy_all(win, &win->memory.attached->detached_tree);
    fs_map_clear(&win->memory.attached->empties, NULL);
    free(win->memory.attached);
}

// Taking the user's memory into a window, and giving it back.
#include "osc/window/window.h"

#include "affinity/affinity.h"
#include "core/log.h"
#include "core/memcheck.h"

// Returns why the memory stays unmapped, or NULL.
static const char *claim(const fs_win *win, void *base, size_t bytes, fs_remap_claim *out,
                         uint64_t *moved_to) {
    bool is_asked = fs_win_hint_or_setting(win, FS_MAP_USER_MEMORY_KEY, FS_SETTING_MAP_USER_MEMORY);
    if (is_asked && win->node_comm->size > 1) {
        const char *objection = fs_memcheck_is_on
                                    ? "memcheck could not track it"
                                    : fs_remap_claim_moved(out, base, bytes, moved_to);
        if (objection)
            fs_verbose("osc", "the %zu bytes at %p stay unmapped: %s", bytes, base, objection);
        return objection;
    }
    fs_remap_claim_as_is(out, base, bytes);
    return win->node_comm->size == 1 ? "no other rank of the window is on this node"
                                     : "it is not from MPI_Alloc_mem, and " FS_MAP_USER_MEMORY_KEY
                                       " is off";
}

fs_osc_extent fs_user_region_open(fs_user_region *region, fs_win *win, void *base, size_t bytes) {
    fs_osc_extent extent = {(uintptr_t)base, bytes};
    if (bytes == 0) return extent;
    if (fs_win_hint_or_setting(win, FS_PLACE_USER_MEMORY_KEY, FS_SETTING_PLACE_USER_MEMORY))
        fs_affinity_claim(base, bytes);
    if (fs_heap_share(base, bytes, &extent.shared)) {
        region->block = base;
        win->memory.unmapped_because = NULL;
    } else {
        win->memory.unmapped_because = claim(win, base, bytes, &region->claim, &extent.moved_to);
    }
    return extent;
}

void fs_user_region_close(fs_user_region *region) {
    if (region->block) fs_heap_release(region->block);
    fs_remap_release(&region->claim);
}

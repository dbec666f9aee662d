// Moving the user's memory into the node's file, in place, so that peers can map it. Only whole
// pages move. Overlapping windows share their pages.
#ifndef FS_OSC_WINDOW_REMAP_REMAP_H
#define FS_OSC_WINDOW_REMAP_REMAP_H

#include "osc/window/state.h"

#define FS_MAP_USER_MEMORY_KEY "farside_map_user_memory"

// The whole pages of a range. There may be none.
fs_span fs_remap_interior(uintptr_t address, size_t bytes);

void fs_remap_claim_as_is(fs_remap_claim *claim, void *base, size_t bytes);
// Claims the memory in any case. Returns NULL if its whole pages are now in the file, and sets
// *file_offset to where. Otherwise it returns why not, as a constant string. May wait.
const char *fs_remap_claim_moved(fs_remap_claim *claim, void *base, size_t bytes,
                                 uint64_t *file_offset);
// Accepts an empty claim. Pages that no claim needs any more become private again.
void fs_remap_release(fs_remap_claim *claim);

// Maps the moved pages of another rank on this node. Adding *shift to its address gives ours.
int fs_remap_view(fs_span pages, uint64_t file_offset, uintptr_t *shift);
void fs_remap_close_view(fs_span pages, uintptr_t shift);

#endif

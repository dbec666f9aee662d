// Regions: ranges of a rank's memory, as another rank maps them or holds their keys. Engine lock.
#ifndef FS_OSC_WINDOW_REGION_H
#define FS_OSC_WINDOW_REGION_H

#include "osc/state.h"

// The answer to a question about a rank's memory. One about an attached region fills in only the
// descriptor's `memory`, which has no bytes if nothing is attached there.
typedef struct {
    fs_window_descriptor descriptor;
    fs_osc_key key; // sent only as far as it is used
} fs_description;

// `exposure` may be NULL.
void fs_region_describe(const fs_win *win, const fs_window_descriptor *descriptor, void *exposure,
                        fs_osc_answer *answer);

static inline fs_span fs_region_span(const fs_region *region) {
    return (fs_span){region->extent.address, region->extent.address + region->extent.bytes};
}

// Each does nothing to a region that cannot be mapped, or has no key.
int fs_region_map(const fs_osc_peer *peer, fs_region *region);
int fs_region_import(fs_osc_peer *peer, fs_region *region, const fs_osc_key *key);
void fs_region_close(const fs_osc_peer *peer, const fs_region *region);

// For search trees of regions that do not overlap.
void fs_region_insert(void **tree, fs_region *region);
void fs_region_remove(void **tree, const fs_region *region);
// One that overlaps the range, or NULL.
fs_region *fs_region_find(void *const *tree, uintptr_t address, size_t bytes);
static inline fs_region *fs_region_any(void *tree) { return tree ? *(fs_region **)tree : NULL; }

#endif

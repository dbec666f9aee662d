// What memcheck has to be told about a window's memory; see core/memcheck.h.
#ifndef FS_OSC_WINDOW_MEMCHECK_H
#define FS_OSC_WINDOW_MEMCHECK_H

#include "core/memcheck.h"
#include "osc/state.h"

// For this rank's own memory, if a neighbour can map it or a device has its `exposure`.
static inline void fs_extent_tell_memcheck(const fs_osc_extent *memory, const void *exposure) {
    if (memory->shared.arena || exposure)
        fs_memcheck_define((void *)memory->address, memory->bytes);
}

// For the part of a peer's memory that is mapped here.
static inline void fs_region_tell_memcheck(const fs_region *region) {
    fs_memcheck_define((void *)(region->mapped.low + region->shift), fs_span_bytes(region->mapped));
}

void fs_win_define_all(fs_win *win) __attribute__((cold));

// Call it where other ranks' stores may have become visible. They may have replaced undefined bytes
// that this rank had stored.
static inline void fs_win_tell_memcheck(fs_win *win) {
    if (FS_UNLIKELY(fs_memcheck_is_on)) fs_win_define_all(win);
}

#endif

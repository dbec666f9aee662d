#include "osc/window/memcheck.h"

// A dynamic window may have too many regions for this, so each is defined once, when it is
// attached.
void fs_win_define_all(fs_win *win) {
    if (win->flavor == MPI_WIN_FLAVOR_DYNAMIC || win->size == 1) return;
    fs_extent_tell_memcheck(&win->control->descriptor.memory,
                            win->memory.exposures[FS_EXPOSE_MEMORY]);
    const fs_osc_peer *peer;
    LIST_FOREACH (peer, &win->peers, in_all)
        if (peer->rank != win->rank) fs_region_tell_memcheck(&peer->memory.whole);
}

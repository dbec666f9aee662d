#include "mpi/tool/watch.h"

#include "core/callback.h"
#include "mpi/api.h"
#include "osc/monitor/watch.h"

// What a callback calls is part of the call that ran it.
void fs_call_announce_as(const char *name, fs_sync kind, const void *owner) {
    if (!fs_is_in_callback()) fs_osc_watch_call(name, kind, fs_handle_find(FS_KIND_WIN, owner));
}

void fs_call_announce(const char *name, const void *owner) {
    fs_call_announce_as(name, FS_SYNC_OTHER, owner);
}

void fs_call_announce_return(void) {
    if (!fs_is_in_callback()) fs_osc_watch_return();
}

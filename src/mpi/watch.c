// Tells the watcher which call a thread is in.
#include "mpi/api.h"

#include "core/callback.h"
#include "osc/watch.h"

// What a callback calls is part of the call that ran it.
void fs_call_announce(const char *name, const void *owner) {
    if (!fs_is_in_callback()) fs_osc_watch_call(name, fs_handle_find(FS_KIND_WIN, owner));
}

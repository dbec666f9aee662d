// Taking and releasing a target's lock, for both kinds of passive-target epoch.
#ifndef FS_OSC_SYNC_LOCK_H
#define FS_OSC_SYNC_LOCK_H

#include "osc/state.h"

// Users avoid deadlock by locking in a fixed order. So if this thread's last MPI_Win_lock returned
// ahead of its grant, this waits for that.
void fs_await_earlier_lock(void);

// Each does nothing to a peer whose lock is not held. The first is for before its operations are
// completed, and releases only if that can follow them. The second is for afterwards.
void fs_peer_release_behind_operations(fs_osc_peer *peer);
int fs_peer_release(fs_osc_peer *peer);

#endif

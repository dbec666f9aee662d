// Collectives under the checker. A rank comes after another only if it gets data from it, or if the
// call is a barrier. Engine lock.
#ifndef FS_CHECK_CALLS_COLLECTIVE_H
#define FS_CHECK_CALLS_COLLECTIVE_H

#include "check/site.h"
#include "comm/coll/collective.h"

// These take the place of the functions without "checked", and call them.
int fs_checked_collective_run(const fs_collective *call);
int fs_checked_collective_request(const fs_collective *call, bool persistent, fs_request **out);

// For another collective call that no rank leaves before all have come, once that has succeeded.
// All ranks must give the same `assertions`.
void fs_check_barrier(fs_comm *comm, const fs_site *site, int assertions);

#endif

// Granting and recalling the leases on this rank's memory; see fragment/leases.h. Engine lock.
#ifndef FS_OSC_WINDOW_LEASE_OWNER_H
#define FS_OSC_WINDOW_LEASE_OWNER_H

#include "osc/state.h"

// The answer to FS_MESSAGE_LEASE. A refusal has no bytes.
typedef struct {
    uint64_t slot;
    fs_span range;
    fs_osc_key key; // sent only as far as it is used
} fs_lease_grant;

// These serve FS_MESSAGE_LEASE and FS_MESSAGE_LEASE_RETURNED.
void fs_lease_grant_to(fs_osc_peer *asker, uintptr_t word, fs_exposed_memory memory,
                       fs_osc_answer *answer);
void fs_lease_take_back(fs_osc_peer *holder, uint64_t slot);

// Recalls the leases on memory that is about to be withdrawn, and waits for them.
void fs_win_recall_leases(const fs_win *win, const void *exposure);
// For a window that is being freed, on which no operation is under way.
void fs_win_drop_leases(const fs_win *win);

#endif

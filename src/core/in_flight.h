// Counts the user's buffers that a peer, a device or the kernel is reading or filling. Their pages
// must not be exchanged meanwhile. Each such transfer ends by itself, or at a peer's next poll.
#ifndef FS_CORE_IN_FLIGHT_H
#define FS_CORE_IN_FLIGHT_H

#include "core/base.h"

// Any thread may call these. The first waits while pages are being exchanged.
void fs_in_flight_add(size_t buffers);
void fs_in_flight_remove(size_t buffers);

// Whether any of the user's pages are in the node's file, and so may yet be cleared. Engine lock.
extern FS_INTERNAL bool fs_user_pages_are_moved;

// No buffer is in flight between these two. The caller keeps the engine lock for all that time.
void fs_in_flight_forbid(void);
void fs_in_flight_allow(void);

#endif

// Counts the user's buffers that a peer, a device or the kernel is filling outside the engine lock.
// Their pages must not be exchanged meanwhile. A loan ends by itself, or at a peer's next poll.
#ifndef FS_CORE_LOANS_H
#define FS_CORE_LOANS_H

#include "core/wait.h"

extern FS_INTERNAL size_t fs_loans;

// There are then none for as long as the caller keeps the engine lock.
static inline void fs_loans_await(void) { FS_WAIT_UNTIL(fs_loans == 0); }

#endif

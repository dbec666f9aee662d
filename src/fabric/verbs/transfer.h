// Writes and reads of any size and layout. Each goes by the cheapest of three ways: inline, through
// the bounce pool, or in place. Nothing here waits.
#ifndef FS_FABRIC_VERBS_TRANSFER_H
#define FS_FABRIC_VERBS_TRANSFER_H

#include "fabric/verbs/verbs.h"

typedef struct {
    fs_verbs_connection *connection;
    bool is_write;
    bool may_stripe; // it may overtake what is already queued
    const fs_buffer *local;
    const fs_verbs_keys *remote_keys;
    fs_registration *registration; // of the local buffer, or NULL; set by the first function
} fs_verbs_transfer;

// `bytes` is how much of the local buffer will move, and `flags` is 0 or FS_KEEPS_LOCK.
void fs_verbs_transfer_begin(fs_verbs_transfer *transfer, size_t bytes, unsigned flags);
// Queues the start of a block at `address` in the peer, which belongs at `position` of the local
// buffer. Returns how many bytes that is, or 0 if there is no room yet.
size_t fs_verbs_transfer_move(const fs_verbs_transfer *transfer, uintptr_t address, size_t position,
                              size_t bytes);
// Once all of it is queued.
void fs_verbs_transfer_end(fs_verbs_transfer *transfer);

#endif

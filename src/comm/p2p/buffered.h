// Buffered sends. A buffer belongs to an opaque owner: a communicator, a session, or the process,
// which is MPI_COMM_NULL.
#ifndef FS_COMM_P2P_BUFFERED_H
#define FS_COMM_P2P_BUFFERED_H

#include "comm/p2p/p2p.h"

// `address` may be MPI_BUFFER_AUTOMATIC.
int fs_buffered_attach(const void *owner, void *address, size_t bytes);
// Flushes first. Gives NULL and 0 if no buffer is attached.
void fs_buffered_detach(const void *owner, void **address, size_t *bytes);

// A request that finishes when the messages now in the buffer have been sent.
fs_request *fs_buffered_flush_request(const void *owner);
void fs_buffered_flush(const void *owner);

int fs_buffered_send(const fs_p2p *send);

// For an owner that is about to end: waits for the messages in its buffer, if it has one, and then
// forgets the buffer.
void fs_buffered_close(const void *owner);

#endif

// Buffers that stay posted for the messages of all peers. The provider keeps what arrives while
// none is free. Engine lock.
#ifndef FS_FABRIC_OFI_RECEIVE_H
#define FS_FABRIC_OFI_RECEIVE_H

#include "core/base.h"

// It gets messages of up to FS_SLAB_BYTES, in any order, and should drop those of one byte or none.
// The data is 8-byte aligned.
typedef void fs_ofi_receiver(const char *data, size_t bytes);

// Once for each life of the endpoint.
int fs_ofi_listen(fs_ofi_receiver *receiver);
// Later messages are dropped.
void fs_ofi_stop_listening(void);

// For open.c.
void fs_ofi_receives_cancel(void);
void fs_ofi_receives_forget(void);

#endif

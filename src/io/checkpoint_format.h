// The header of a checkpoint file, as docs/files.md lays it out. Nothing here touches a file.
#ifndef FS_IO_CHECKPOINT_FORMAT_H
#define FS_IO_CHECKPOINT_FORMAT_H

#include "core/base.h"

// One rank's memory in the file.
typedef struct {
    uint64_t offset, bytes, checksum;
} fs_checkpoint_part;

size_t fs_checkpoint_header_bytes(size_t ranks);

// Gives the parts their offsets, and writes the header for them.
void fs_checkpoint_encode(fs_checkpoint_part *parts, size_t ranks, void *header);

// Reads the header of a file of `file_bytes` from its first `length` bytes, which may hold
// anything. Fails unless the header is whole, is for `ranks` ranks, and accounts for all the file.
int fs_checkpoint_decode(const void *header, size_t length, uint64_t file_bytes, size_t ranks,
                         fs_checkpoint_part *parts);

#endif

// The header of a checkpoint file, as docs/files.md lays it out. Nothing here touches a file.
#ifndef FS_IO_CHECKPOINT_FORMAT_H
#define FS_IO_CHECKPOINT_FORMAT_H

#include "core/base.h"

// One rank's memory in the file.
typedef struct {
    uint64_t offset, bytes, checksum;
} fs_checkpoint_part;

size_t fs_checkpoint_header_bytes(size_t ranks);

// How much of a file fs_checkpoint_decode needs, going by the file's first bytes. They may hold
// anything, and the answer is at most 129 MiB.
enum { FS_CHECKPOINT_LEAD_BYTES = 24 };
size_t fs_checkpoint_claimed_header_bytes(const void *lead);

// Gives the parts their offsets, and writes the header for them.
void fs_checkpoint_encode(fs_checkpoint_part *parts, size_t ranks, void *header);

// Reads the header of a file of `file_bytes` from its first `length` bytes, which may hold
// anything. Fails unless the header is whole and accounts for all the file; and then, with
// MPI_ERR_SIZE, unless it is for `ranks` ranks.
int fs_checkpoint_decode(const void *header, size_t length, uint64_t file_bytes, size_t ranks,
                         fs_checkpoint_part *parts);

#endif

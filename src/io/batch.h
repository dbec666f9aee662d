// A batch collects pieces of a file and their places in memory, and moves them in as few vectored
// transfers as it can. A read runs on through small gaps; a write never touches one.
#ifndef FS_IO_BATCH_H
#define FS_IO_BATCH_H

#include "fbtl/fbtl.h"

enum { FS_BATCH_PIECES = 1024 };

typedef struct {
    // The owner sets these, and zeroes the rest.
    const fs_fbtl_file *file;
    bool writes;
    size_t capacity;       // in pieces
    fs_completion *landed; // optional: told when a background run has ended

    size_t in_flight; // transfers
    int failure;      // the first errno value
    size_t bytes;     // added since it was last empty
    off_t end;        // of the last piece
    fs_fbtl_transfer *transfers;
    struct iovec *vectors;
    size_t transfer_count, vector_count;
    char *gap; // receives what is not wanted
    fs_completion transfer_landed;
} fs_batch;

void fs_batch_destroy(fs_batch *batch);

// Returns false if the batch is full, which an empty one never is.
bool fs_batch_add(fs_batch *batch, off_t offset, void *memory, size_t bytes);
// Moves a batch that is not empty, now or in the background.
void fs_batch_launch(fs_batch *batch, bool blocking);
// Empties a batch that is not in flight, and returns how many of its bytes were not moved.
size_t fs_batch_clear(fs_batch *batch);

#endif

// The private part of an MPI_Status: a count of bytes, and whether the operation was cancelled.
#ifndef FS_COMM_STATUS_H
#define FS_COMM_STATUS_H

#include "core/base.h"

#include <mpi.h>
#include <string.h>

enum { FS_STATUS_BYTES = 0, FS_STATUS_CANCELLED = 2 };

static inline size_t fs_status_bytes(const MPI_Status *status) {
    size_t bytes;
    memcpy(&bytes, &status->MPI_internal[FS_STATUS_BYTES], sizeof bytes);
    return bytes;
}

static inline void fs_status_set_bytes(MPI_Status *status, size_t bytes) {
    memcpy(&status->MPI_internal[FS_STATUS_BYTES], &bytes, sizeof bytes);
}

// Accepts NULL. Leaves MPI_ERROR alone, as every call that completes one operation must.
static inline void fs_status_set(MPI_Status *status, int source, int tag, size_t bytes) {
    if (!status) return;
    status->MPI_SOURCE = source;
    status->MPI_TAG = tag;
    fs_status_set_bytes(status, bytes);
    status->MPI_internal[FS_STATUS_CANCELLED] = false;
}

static inline void fs_status_set_empty(MPI_Status *status) {
    fs_status_set(status, MPI_ANY_SOURCE, MPI_ANY_TAG, 0);
}

#endif

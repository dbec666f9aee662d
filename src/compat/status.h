// Statuses, which a dialect holds as arrays of ints.
#ifndef FS_COMPAT_STATUS_H
#define FS_COMPAT_STATUS_H

#include "compat/translate.h"

// MPICH's MPI_STATUS_IGNORE. The library's own, a null pointer, is accepted too.
#define FS_STATUS_IGNORE ((int *)1)

enum { FS_MPICH_STATUS_INTS = 5 };

// For the library to read.
const MPI_Status *fs_inward_status(const int *status, MPI_Status *room);

// For the library to write. Delivering copies only the fields that it wrote.
MPI_Status *fs_statuses_prepare(int *statuses, int count, fs_scratch *room);
void fs_statuses_deliver(const MPI_Status *ours, int count, int *statuses);

#endif

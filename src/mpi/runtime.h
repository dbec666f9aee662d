// The layers below the API, which MPI_Init and every MPI session share. They open once, for the
// first of these, and a launcher lets a process join its job only once.
#ifndef FS_MPI_RUNTIME_H
#define FS_MPI_RUNTIME_H

#include "core/select.h"

// Every framework, from the lowest layer up. Ends with NULL.
extern const fs_framework *const fs_frameworks[];

// Collective over the job the first time. `thread_level` is an MPI_THREAD_ constant.
int fs_runtime_acquire(int thread_level);
// Collective over the job when it drops the last hold.
int fs_runtime_release(void);

// Fails unless MPI_Init or a session holds the runtime.
int fs_runtime_check(void);

// Fails unless this is between MPI_Init and MPI_Finalize, when MPI_COMM_WORLD exists.
int fs_world_check(void);

#endif

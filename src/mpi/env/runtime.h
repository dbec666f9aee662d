// The layers below the API, which MPI_Init and every MPI session share. They open for the first
// of these, and close after the last.
#ifndef FS_MPI_ENV_RUNTIME_H
#define FS_MPI_ENV_RUNTIME_H

#include "core/select.h"

// Every framework, from the lowest layer up. Ends with NULL.
extern const fs_framework *const fs_frameworks[];

// Collective over the job when it takes the first hold.
int fs_runtime_acquire(void);
// Leaves what is collective to a thread. Only the rank and the size of the job are known on return.
int fs_runtime_acquire_locally(void);
// Collective over the job when it drops the last hold.
int fs_runtime_release(void);

// Whether MPI_Init or a session holds the runtime.
bool fs_runtime_is_open(void);
// Fails if none does. It waits for a start that is unfinished, and may then give up the engine
// lock.
int fs_runtime_check(void);

// "MPI_THREAD_SINGLE" and so on, or NULL if `level` is none of them.
const char *fs_thread_level_name(int level);

#endif

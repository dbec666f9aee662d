// The library's own threads.
#ifndef FS_CORE_THREAD_H
#define FS_CORE_THREAD_H

#include <pthread.h>

// Their names start with this. A program's threads are named after its file, and so have no slash.
#define FS_THREAD_PREFIX "farside/"

// Returns 0 or an errno value. The thread inherits a full signal mask, so the user's signals reach
// the user's threads.
int fs_thread_start(pthread_t *thread, const char *name, void *(*run)(void *));

#endif

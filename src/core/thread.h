// The library's own threads.
#ifndef FS_CORE_THREAD_H
#define FS_CORE_THREAD_H

#include <pthread.h>
#include <stdbool.h>

// Returns 0 or an errno value. The thread inherits a full signal mask, so the user's signals reach
// the user's threads.
int fs_thread_start(pthread_t *thread, const char *name, void *(*run)(void *));
void fs_thread_join(pthread_t thread);

// Whether the caller was started here.
bool fs_thread_is_ours(void);

// Whether the process may have a thread besides the caller and the library's own.
bool fs_thread_has_company(void);

#endif

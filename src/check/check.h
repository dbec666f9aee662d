// The race checker, as the MPI calls see it. docs/checker.md says what it finds, and
// docs/architecture.md how. Engine lock.
#ifndef FS_CHECK_CHECK_H
#define FS_CHECK_CHECK_H

#include "osc/osc.h"

// Nothing else here may be called unless this is set, but for the next four functions. It changes
// only while MPI starts and ends, so it can be read without the lock.
extern FS_INTERNAL bool fs_check_is_on;

// Before the transports open; once windows can be made; and, collectively, at the end.
int fs_check_prepare(void);
int fs_check_begin(void);
int fs_check_end(void);
// The program has been given MPI_THREAD_MULTIPLE.
void fs_check_expect_threads(void);

// For MPI_Abort, without the lock: a program that has seen wrong data should hear why.
void fs_check_before_abort(void);

// For the call that the thread is in, if that is collective and no rank leaves it before all have
// come. It follows that call's success.
void fs_check_synchronised(fs_comm *comm);

// Each follows the engine's success. The first and the last are collective.
void fs_check_window_created(fs_win *win);
void fs_check_attached(const void *base, size_t bytes);
void fs_check_queried(fs_win *win, int rank);
// It takes the place of fs_win_quiesce.
int fs_checked_quiesce(fs_win *win);
void fs_check_window_freed(fs_win *win);

// Memory that the library gave out has come back.
void fs_check_memory_freed(const void *base, size_t bytes);

#endif

// The synchronisation calls of windows, under the checker. Each fs_checked_ function takes the
// place of the engine's function of that name, and calls it. Engine lock.
#ifndef FS_CHECK_CALLS_EPOCHS_H
#define FS_CHECK_CALLS_EPOCHS_H

#include "check/window.h"

// ---- active.c

int fs_checked_fence(fs_win *win, int assertions);
int fs_checked_post(fs_win *win, fs_group *origins, int assertions);
int fs_checked_start(fs_win *win, fs_group *targets, int assertions);
int fs_checked_complete(fs_win *win);
int fs_checked_wait(fs_win *win);
int fs_checked_test(fs_win *win, bool *finished);
// For an operation on a target, once the engine has admitted it.
void fs_check_take_post(fs_checked_target *target);

// ---- passive.c

int fs_checked_lock(fs_win *win, int rank, bool is_exclusive, int assertions);
int fs_checked_unlock(fs_win *win, int rank);
int fs_checked_lock_all(fs_win *win, int assertions);
int fs_checked_unlock_all(fs_win *win);
int fs_checked_flush(fs_osc_peer *peer, fs_completion_kind kind);
int fs_checked_flush_all(fs_win *win, fs_completion_kind kind);
// As fs_check_take_post.
int fs_check_join_lock_all(fs_checked_target *target);

// These follow the engine's call.
void fs_check_sync(fs_win *win);
void fs_check_order(fs_osc_peer *peer);
void fs_check_notices_taken(fs_win *win, unsigned counter, uint64_t count);

#endif

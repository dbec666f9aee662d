// The user threads that sleep in a wait. One of them, the leader, sleeps on the sources'
// descriptors and on an alarm. The others follow it, on a futex. The engine lock guards this state.
#ifndef FS_CORE_SLEEPERS_H
#define FS_CORE_SLEEPERS_H

#include "core/base.h"

#include <time.h>

int fs_sleepers_init(void);
void fs_sleepers_finalize(void);

// Whether a thread sleeps and has not been woken. Any call may have made its condition true.
extern FS_INTERNAL bool fs_has_sleepers;

// Makes the sleeping threads look at their conditions again.
void fs_sleepers_wake(void);

bool fs_sleepers_have_leader(void);
// Makes the caller the leader, and returns the descriptor that fs_sleepers_wake makes readable.
int fs_sleepers_begin_leading(void);
void fs_sleepers_end_leading(void);

// Makes the caller a follower. It passes the result to fs_sleepers_follow once it has given up the
// engine lock, so that it misses no waking in between.
unsigned fs_sleepers_add_follower(void);
void fs_sleepers_follow(unsigned generation_seen, const struct timespec *limit);

#endif

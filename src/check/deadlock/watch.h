// Tells the judge, once a second, what a blocked call needs of other ranks. Engine lock.
#ifndef FS_CHECK_DEADLOCK_WATCH_H
#define FS_CHECK_DEADLOCK_WATCH_H

// Another thread may then act for a rank whose call is blocked.
void fs_deadlock_expect_threads(void);

void fs_deadlock_open(void);
void fs_deadlock_close(void);

#endif

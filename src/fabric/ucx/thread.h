// UCX's own thread. Private to this folder.
#ifndef FS_FABRIC_UCX_THREAD_H
#define FS_FABRIC_UCX_THREAD_H

// Starts it, or fails where UCX itself would abort. It runs until it is released.
int fs_ucx_thread_hold(void);
void fs_ucx_thread_release(void);

#endif

// Order that passes through point-to-point messages. Engine lock.
#ifndef FS_CHECK_CALLS_MESSAGES_H
#define FS_CHECK_CALLS_MESSAGES_H

void fs_check_messages_open(void);
void fs_check_messages_close(void);

#endif

// Messages that point at the program's own line.
#ifndef FS_CORE_BACKTRACE_H
#define FS_CORE_BACKTRACE_H

// As fs_log, and then a line that says what the call was on, unless `object` is NULL, and one for
// each of the program's innermost calls on this thread.
void fs_log_with_backtrace(const char *topic, const char *message, const char *object);

#endif

// Lines on stderr, as "farside[RANK] TOPIC: text". Each is one write, so ranks do not interleave.
#ifndef FS_CORE_LOG_H
#define FS_CORE_LOG_H

#include "core/base.h"

void fs_log_set_rank(int rank);
int fs_log_rank(void);
void fs_log(const char *topic, const char *format, ...) FS_PRINTF(2);
// Only with FARSIDE_VERBOSE, which the settings pass on when they read it.
void fs_log_set_verbose(bool verbose);
void fs_verbose(const char *topic, const char *format, ...) FS_PRINTF(2);

#endif

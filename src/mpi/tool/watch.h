// Tells the monitor which call a thread is in.
#ifndef FS_MPI_TOOL_WATCH_H
#define FS_MPI_TOOL_WATCH_H

#include "osc/monitor/counts.h"

// As fs_call_announce, for a call that is counted.
void fs_call_announce_as(const char *name, fs_sync kind, const void *owner) __attribute__((cold));
// The end of such a call.
void fs_call_announce_return(void) __attribute__((cold));

#endif

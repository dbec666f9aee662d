// Saying what a stalled call waits for.
#ifndef FS_OSC_MONITOR_STALL_H
#define FS_OSC_MONITOR_STALL_H

#include "osc/monitor/counts.h"

// `win` may be NULL.
void fs_osc_explain_stall(const char *call, fs_sync kind, fs_win *win);

#endif

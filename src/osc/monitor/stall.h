// Saying what a stalled call waits for.
#ifndef FS_OSC_MONITOR_STALL_H
#define FS_OSC_MONITOR_STALL_H

#include "osc/monitor/blocked.h"

// On the thread that waits. `win` is the call's window, or NULL.
void fs_osc_explain_stall(const fs_awaited_list *awaited, const fs_win *win);

// Appends " for " and the first few items to a text that is not empty. `win` needs no naming.
void fs_osc_add_awaited(fs_text *text, const fs_awaited_list *awaited, const fs_win *win);

#endif

// What ThreadSanitizer is told of one-sided calls; see core/tsan.h. Only if it is on.
#ifndef FS_OSC_MONITOR_TSAN_H
#define FS_OSC_MONITOR_TSAN_H

#include "core/tsan.h"
#include "osc/monitor/counts.h"

void fs_osc_tell_tsan_call(fs_sync kind);
// On the thread that calls, before the operation is issued or put off.
void fs_osc_tell_tsan_operation(const fs_osc_operation *operation);
void fs_osc_tell_tsan_return(fs_sync kind);

#endif

// The target's half of pt2pt.
#ifndef FS_OSC_PT2PT_TARGET_H
#define FS_OSC_PT2PT_TARGET_H

#include "osc/pt2pt/channel.h"

void fs_pt2pt_serve_requests(const fs_osc_host *engine);
// Drops the requests that are still held up.
void fs_pt2pt_close_target(fs_target_half *half);

#endif

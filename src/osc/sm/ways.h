// Choosing the way by which a transfer goes, from timed trials. Which is the fastest depends on the
// machine, and on where the two ranks run.
#ifndef FS_OSC_SM_WAYS_H
#define FS_OSC_SM_WAYS_H

#include "osc/component.h"

// The component's `issue` and `copy_large`.
int fs_ways_issue(fs_osc_link *link, uintptr_t key, const fs_osc_operation *operation);
void fs_ways_copy_large(fs_osc_link *link, uintptr_t shift, const fs_osc_operation *operation);

#endif

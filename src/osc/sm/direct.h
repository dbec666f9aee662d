// Operations that the origin carries out at once, by having the kernel copy to and from the
// target's memory.
#ifndef FS_OSC_SM_DIRECT_H
#define FS_OSC_SM_DIRECT_H

#include "osc/component.h"

// Whether that could pay for this operation. The link has its queue.
bool fs_direct_suits(const fs_osc_link *link, const fs_osc_operation *operation);
int fs_direct_issue(fs_osc_link *link, const fs_osc_operation *operation);

// Whether the target would probably copy a part of a large put or get. Ask once for each.
bool fs_direct_may_share(const fs_osc_link *link, const fs_osc_operation *operation);
// If so, this may offer it the last of `parts` equal parts. Returns how many bytes it has offered.
size_t fs_direct_share(fs_osc_link *link, const fs_osc_operation *operation, size_t parts);

#endif

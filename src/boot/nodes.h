// The map from ranks to nodes. Private to this folder.
#ifndef FS_BOOT_NODES_H
#define FS_BOOT_NODES_H

#include "boot/component.h"

// Cuts each host into at most `pieces` (> 0) nodes. Reads the rank and size in fs_job, and fills in
// what it says of nodes and hosts.
void fs_nodes_map(const fs_host_layout *layout, int pieces);
void fs_nodes_forget(void);

#endif

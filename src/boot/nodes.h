// The map from ranks to nodes. Private to this folder.
#ifndef FS_BOOT_NODES_H
#define FS_BOOT_NODES_H

#include "boot/boot.h"

// `hosts` consecutive hosts from `first_host` each take the next `ranks_each` ranks.
typedef struct {
    int first_host, hosts, ranks_each;
} fs_host_block;

// Where every rank runs, in rank order. Host numbers are below the job's size. A zeroed one is
// empty.
typedef struct {
    fs_host_block *blocks; // from malloc
    size_t count;
} fs_host_layout;

// Says where the next rank runs.
void fs_host_layout_add(fs_host_layout *layout, int host);

// Cuts each host into at most `pieces` (> 0) nodes. Reads the rank and size in fs_job, and fills in
// what it says of nodes and hosts.
void fs_nodes_map(const fs_host_layout *layout, int pieces);
void fs_nodes_forget(void);

#endif

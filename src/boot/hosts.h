// Finding out which ranks share a host. Private to this folder.
#ifndef FS_BOOT_HOSTS_H
#define FS_BOOT_HOSTS_H

#include "boot/nodes.h"

// Collective over the job, once its id is known.
int fs_hosts_find(fs_host_layout *out);
// After fs_nodes_map: fills in what fs_job says of this host's CPUs and launcher.
int fs_hosts_describe_own(void);

#endif

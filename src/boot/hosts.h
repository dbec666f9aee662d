// Finding out which ranks share a host. Private to this folder.
#ifndef FS_BOOT_HOSTS_H
#define FS_BOOT_HOSTS_H

// Collective over the job, once its id is known. Fills in what fs_job says of hosts and nodes, with
// each host cut into at most `pieces` (> 0) nodes.
int fs_hosts_find(int pieces);

#endif

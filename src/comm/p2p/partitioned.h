// Partitioned sends and receives.
#ifndef FS_COMM_P2P_PARTITIONED_H
#define FS_COMM_P2P_PARTITIONED_H

#include "comm/p2p/p2p.h"

// `call` describes all partitions together, in the lane FS_LANE_PARTITIONED. In a receive, its
// `rank` is the source.
int fs_partitioned_create(const fs_p2p *call, int partitions, fs_request **out);

// Both check the request's kind and state, and the partition's number.
int fs_partitioned_ready(fs_request *request, int partition);
int fs_partitioned_arrived(fs_request *request, int partition, bool *out);

#endif

// A communicator's shared collective segment on one node. Blocking barriers and small
// allreduces go through it, and only one rank of each node sends messages for them.
#ifndef FS_COMM_COLL_SEGMENT_H
#define FS_COMM_COLL_SEGMENT_H

#include "comm/coll/segment_memory.h"
#include "comm/comm.h"
#include "datatype/reduce.h"

// Collective: each member asks at each operation that a segment could serve, and all get the same
// answer. The segment is set up only once a communicator has shown that it will repay the cost.
bool fs_coll_segment_serves(fs_comm *comm);

int fs_coll_segment_barrier(fs_comm *comm);
// `mine` has at most FS_COLL_SEGMENT_BYTES of data, and may be `result`.
int fs_coll_segment_allreduce(fs_comm *comm, const fs_buffer *mine, const fs_buffer *result,
                              fs_kernel *kernel);

#endif

// Blocking collectives, for the library's own use.
#ifndef FS_COMM_COLL_H
#define FS_COMM_COLL_H

#include "comm/comm.h"
#include "datatype/reduce.h"

int fs_coll_barrier(fs_comm *comm);

// These take an intracommunicator.
int fs_coll_bcast_bytes(fs_comm *comm, void *data, size_t bytes, int root);
int fs_coll_allgather_bytes(fs_comm *comm, const void *mine, void *all, size_t bytes);
int fs_coll_allreduce_basic(fs_comm *comm, void *inout, size_t count, fs_datatype *basic, fs_op op);

// Frees what collectives keep between calls. It comes after fs_comm_finalize.
void fs_coll_finalize(void);

#endif

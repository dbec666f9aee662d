// The standard's collectives, on either kind of communicator and in each of their three forms.
#ifndef FS_COMM_COLL_COLLECTIVE_H
#define FS_COMM_COLL_COLLECTIVE_H

#include "comm/coll/algorithms.h"

typedef enum {
    FS_BARRIER,
    FS_BCAST,
    FS_GATHER,
    FS_SCATTER,
    FS_ALLGATHER,
    FS_ALLTOALL,
    FS_REDUCE,
    FS_ALLREDUCE,
    FS_REDUCE_SCATTER,
    FS_SCAN,
    FS_EXSCAN,
    FS_NEIGHBOUR_ALLGATHER,
    FS_NEIGHBOUR_ALLTOALL,
} fs_collective_kind;

// Valid arguments. A field that the kind, or this rank's role in it, has no use for is not read.
typedef struct {
    fs_collective_kind kind;
    fs_comm *comm;
    int root; // on an intercommunicator, also MPI_ROOT or MPI_PROC_NULL
    // A side with one buffer has it in `first`. A broadcast has only `input`. MPI_IN_PLACE is
    // resolved to the buffer that it stands for, except in an all-to-all.
    fs_blocks output, input;
    fs_buffer whole; // of a reduce-scatter: all of `output`
    bool in_place;
    bool varying; // a form with a count for each rank
    fs_reducer reducer;
} fs_collective;

int fs_collective_run(const fs_collective *call);
// Neither keeps anything of `call` but the buffers' memory.
int fs_collective_request(const fs_collective *call, bool persistent, fs_request **out);

// Appends the steps for an intercommunicator.
void fs_collective_plan_inter(const fs_collective *call, const fs_team *local);

#endif

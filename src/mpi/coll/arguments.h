// A collective's arguments as the user gave them, in one shape for all of its forms.
#ifndef FS_MPI_COLL_ARGUMENTS_H
#define FS_MPI_COLL_ARGUMENTS_H

#include "comm/coll/collective.h"

// The send or the receive side. It has `count`, or else arrays with an entry for each rank.
typedef struct {
    const void *base;
    MPI_Count count;
    MPI_Datatype type;
    enum {
        FS_SIDE_UNIFORM,
        FS_SIDE_COUNTS,        // blocks that follow one another
        FS_SIDE_DISPLACEMENTS, // and these, in extents
        FS_SIDE_TYPES,         // and these, with displacements in bytes
    } shape;
    bool large_counts, large_displacements; // the arrays hold MPI_Count and MPI_Aint, not int
    const void *counts, *displacements;
    const MPI_Datatype *types;
} fs_side;

typedef struct {
    fs_collective_kind kind;
    const fs_side *send, *receive;
    MPI_Op op;
    int root;
} fs_collective_arguments;

int fs_collective_block(const fs_collective_arguments *arguments, MPI_Comm comm);
int fs_collective_start(const fs_collective_arguments *arguments, MPI_Comm comm,
                        MPI_Request *request);
int fs_collective_init(const fs_collective_arguments *arguments, MPI_Comm comm, MPI_Info info,
                       MPI_Request *request);

#endif

// The arguments of a one-sided call, and the one slow path that checks and issues them all.
#ifndef FS_MPI_RMA_H
#define FS_MPI_RMA_H

#include "mpi/api.h"
#include "osc/fast.h"

typedef struct {
    const void *base; // unused for a target
    MPI_Count count;
    MPI_Datatype type;
} fs_rma_buffer;

typedef struct {
    const char *name;
    fs_osc_verb verb;
    fs_rma_buffer origin, result, target; // a get's origin buffer is its result
    int rank;
    MPI_Aint displacement;
    MPI_Op op;
    MPI_Win win;
    bool tracked; // gives a request
    MPI_Request *request;
    bool single;           // one element of a predefined type
    const void *comparand; // of a compare-and-swap
} fs_rma_call;

// Takes the engine lock and raises errors itself.
int fs_rma(const fs_rma_call *call);

// For the fast paths: whether a type is predefined and dense, and then its index and size.
FS_ALWAYS_INLINE bool fs_rma_is_plain(MPI_Datatype type, size_t *index, size_t *size) {
    *index = (uintptr_t)type - FS_FIRST_PREDEFINED_TYPE;
    return FS_LIKELY(*index < FS_PREDEFINED_TYPES) &&
           FS_LIKELY((*size = fs_dense_sizes[*index]) != 0);
}

#endif

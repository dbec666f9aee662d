// What the entry points of the three kinds of topology share.
#ifndef FS_MPI_TOPO_TOPOLOGY_H
#define FS_MPI_TOPO_TOPOLOGY_H

#include "mpi/api.h"
#include "mpi/comm/comm.h"
#include "topo/topo.h"

// Fails unless the communicator has a topology of this kind.
int fs_topo_from(MPI_Comm handle, int kind, fs_comm **comm, const fs_topo **out);

// The length must not be negative, and only an empty array may be a null pointer.
static inline int fs_check_array(const void *array, int length, const char *name) {
    if (length < 0) return fs_error(MPI_ERR_ARG, "the length of %s is %d", name, length);
    return length ? fs_check_pointer(array, name) : MPI_SUCCESS;
}
#define FS_CHECK_ARRAY(array, length) FS_TRY(fs_check_array(array, length, #array))

int fs_check_vertex(int vertex, int vertices);

// Stores as many of the values as fit.
int fs_array_return(const int *values, int count, int *array, int capacity, const char *name);

#endif

#include "mpi/topo/topology.h"

static int kind_of(const fs_comm *comm) {
    return comm->topology ? comm->topology->kind : MPI_UNDEFINED;
}

static const char *name_of(int kind) {
    switch (kind) {
    case MPI_CART: return "a Cartesian";
    case MPI_GRAPH: return "a graph";
    case MPI_DIST_GRAPH: return "a distributed graph";
    default: return "no";
    }
}

int fs_topo_from(MPI_Comm handle, int kind, fs_comm **comm, const fs_topo **out) {
    FS_TRY(fs_comm_from(handle, comm));
    if (kind_of(*comm) != kind)
        return fs_error(MPI_ERR_TOPOLOGY, "the communicator has %s topology, and needs %s one",
                        name_of(kind_of(*comm)), name_of(kind));
    *out = FS_CONTAINER((*comm)->topology, fs_topo, base);
    return MPI_SUCCESS;
}

int fs_check_vertex(int vertex, int vertices) {
    if (vertex >= 0 && vertex < vertices) return MPI_SUCCESS;
    return fs_error(MPI_ERR_RANK, "the rank %d is not among the topology's %d", vertex, vertices);
}

int fs_array_return(const int *values, int count, int *array, int capacity, const char *name) {
    int stored = FS_MIN(count, capacity);
    FS_TRY(fs_check_array(array, stored, name));
    for (int i = 0; i < stored; i++) array[i] = values[i];
    return MPI_SUCCESS;
}

static int test(MPI_Comm handle, int *status) {
    fs_comm *comm;
    FS_TRY(fs_comm_from(handle, &comm));
    FS_CHECK_POINTER(status);
    *status = kind_of(comm);
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Topo_test);
int PMPI_Topo_test(MPI_Comm comm, int *status) { return FS_CALL(comm, test(comm, status)); }

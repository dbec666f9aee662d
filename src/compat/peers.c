#include "compat/peers.h"

#include "compat/calls.h"

int fs_count_peers(int comm) {
    MPI_Comm ours = fs_inward_handle(FS_FAMILY_COMM, comm);
    int is_inter, size = 0;
    if (ours == MPI_COMM_NULL || fs_library.Comm_test_inter(ours, &is_inter) != MPI_SUCCESS)
        return 0;
    (is_inter ? fs_library.Comm_remote_size : fs_library.Comm_size)(ours, &size);
    return size;
}

int fs_count_peers_sent_to(const void *sendbuf, int comm) {
    return fs_inward_buffer(sendbuf) == MPI_IN_PLACE ? 0 : fs_count_peers(comm);
}

typedef struct {
    int sources, destinations;
} degrees;

static degrees degrees_of(int comm) {
    MPI_Comm ours = fs_inward_handle(FS_FAMILY_COMM, comm);
    int topology = MPI_UNDEFINED, count = 0, rank = 0;
    degrees found = {0};
    if (ours != MPI_COMM_NULL) fs_library.Topo_test(ours, &topology);
    switch (topology) {
    case MPI_CART: fs_library.Cartdim_get(ours, &count); return (degrees){2 * count, 2 * count};
    case MPI_GRAPH:
        fs_library.Comm_rank(ours, &rank);
        fs_library.Graph_neighbors_count(ours, rank, &count);
        return (degrees){count, count};
    case MPI_DIST_GRAPH:
        fs_library.Dist_graph_neighbors_count(ours, &found.sources, &found.destinations, &(int){0});
        return found;
    default: return found;
    }
}

int fs_count_sources(int comm) { return degrees_of(comm).sources; }

int fs_count_destinations(int comm) { return degrees_of(comm).destinations; }

// How many connections a rank may have. The ranks of a node share their device's queue pairs.
#include "fabric/verbs/connection.h"

enum {
    // Below UCX's bid where that has RDMA, since its transports need no queue pair for each peer.
    ALL_PEERS_FIT = 60,
    PEERS_TAKE_TURNS = 30,
    KEPT_FOR_OTHERS = 16, // one in so many is left to the kernel and to other programs
    NOT_FOR_PEERS = 2,    // the queue pair for datagrams, and the connection to this rank itself
};

int fs_verbs_connection_limit(const fs_verbs_port *port) {
    int for_node = port->limits.max_qp - port->limits.max_qp / KEPT_FOR_OTHERS;
    return FS_MIN(for_node / FS_MAX(fs_job.node_size, 1) - NOT_FOR_PEERS,
                  fs_verbs_receives_allow(port));
}

int fs_verbs_priority(void) {
    const fs_verbs_port *port;
    if (fs_verbs_find_port(&port) != MPI_SUCCESS) return FS_CANNOT_RUN;
    int limit = fs_verbs_connection_limit(port);
    if (limit < FS_VERBS_FEWEST_CONNECTIONS)
        return fs_decline("%s has only %d queue pairs for the node's %d ranks", port->device,
                          port->limits.max_qp, fs_job.node_size);
    return fs_job.size - 1 <= limit ? ALL_PEERS_FIT : PEERS_TAKE_TURNS;
}

// A window and its peers. Each folder has a part of both, which only it and those above it read.
// The engine lock guards them, unless a comment says otherwise.
#ifndef FS_OSC_STATE_H
#define FS_OSC_STATE_H

#include "core/callers.h"
#include "osc/access/state.h"
#include "osc/endpoint/state.h"
#include "osc/sync/state.h"
#include "osc/window/state.h"

// One rank's part of the table that a node's members of a window share.
typedef struct fs_control_block {
    fs_window_descriptor descriptor; // written once, during creation
    fs_control_sync sync;            // last, since its length follows the node's ranks
} fs_control_block;

// Another rank of the window, or this one. It is made on first use, and lasts as the window does.
struct fs_osc_peer {
    // These do not change, so they need no lock.
    fs_win *win;
    int rank, job_rank;
    int node_index;            // or -1
    bool is_local;             // reached through the node, not the network
    fs_control_block *control; // NULL unless it is on this node
    fs_osc_target *target;

    LIST_ENTRY(fs_osc_peer) in_all;
    fs_peer_sync sync;
    fs_peer_access access;
    fs_peer_memory memory;
    fs_peer_endpoints endpoints;
    struct fs_delayed_queue *delayed;  // hostile/'s; NULL until an operation is put off
    uint64_t small_transfer_rounds[2]; // the monitor's: of the last such put and get, plus 1
};

struct fs_win {
    int rank, size;
    uint64_t name;             // the same on all of its ranks, and never used again
    struct fs_comm *comm;      // a private duplicate
    struct fs_comm *node_comm; // borrowed from it
    void *handle;              // the API layer's
    unsigned references;       // the user's, and one for each request
    bool is_freed;             // and only requests keep it
    fs_control_block *control; // this rank's
    LIST_HEAD(, fs_osc_peer) peers;

    // The standard's attributes. MPI_Win_get_attr hands out the addresses of the last three.
    void *base;
    size_t bytes, unit;
    int flavor, unit_attribute;
    MPI_Aint size_attribute;

    // For messages to the user.
    fs_code made_at;
    uint64_t site; // stands for that, as rank 0 has it, and so is the same on all ranks
    char user_name[MPI_MAX_OBJECT_NAME];

    fs_win_sync sync;
    fs_win_memory memory;
    fs_win_endpoints endpoints;
    struct fs_win_record *record; // the monitor's; NULL unless it was made while calls were watched

    fs_osc_target targets[]; // by rank; only the pages of the ranks in use are ever touched
};

#endif

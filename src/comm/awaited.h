// What a blocked call waits for, as data. Each wait lists its own part, and osc/monitor/watch.h
// gives the whole. Engine lock: the pointers in a list hold until that is given up.
#ifndef FS_COMM_AWAITED_H
#define FS_COMM_AWAITED_H

#include "comm/comm.h"
#include "comm/p2p/queues.h"

typedef enum {
    FS_AWAIT_MESSAGE,    // that the peer sends one that matches
    FS_AWAIT_MATCH,      // that the peer receives this rank's message
    FS_AWAIT_DATA,       // of a message that needs no more of the peer's program
    FS_AWAIT_COLLECTIVE, // that the peer gets as far in the same collective
    FS_AWAIT_PARTITIONS, // that this rank's own program marks them as ready
    FS_AWAIT_LOCK,       // of the peer, as a target
    FS_AWAIT_GATE,       // that all epochs of the other kind end: MPI_Win_lock_all, or exclusive
    FS_AWAIT_POST,       // of the peer, as a target
    FS_AWAIT_COMPLETE,   // of `count` of the `origins`
    FS_AWAIT_NOTICE,
    FS_AWAIT_OPERATIONS, // on the peer, which need nothing of its program
    FS_AWAIT_OTHER,      // a request that involves no known peer
} fs_awaited_kind;

typedef struct {
    fs_awaited_kind kind;
    int peer;    // a rank of MPI_COMM_WORLD, or MPI_ANY_SOURCE if it is any or is unknown
    int request; // the index of the request that it is part of, or 0

    // Of messages and collectives.
    int tag;             // or MPI_ANY_TAG
    uint64_t context;    // the communicator's, without a lane
    const fs_comm *comm; // NULL if it has been freed
    bool is_nonblocking; // a collective that goes on while its members are in other calls

    // Of the kinds from FS_AWAIT_LOCK to FS_AWAIT_OPERATIONS, and of a window's own collectives.
    struct fs_win *win;
    bool is_exclusive; // the lock that is wanted
    bool may_be_held;  // that lock may have been granted, and only a reply be missing
    const fs_group *origins;
    int count;

    const char *what; // of FS_AWAIT_OTHER, as a phrase
} fs_awaited;

// It starts as zero. An empty one is of a wait for the library's own affairs, such as room in a
// queue.
typedef struct fs_awaited_list {
    const char *call;
    bool needs_one_request; // all the items of any one request end the wait; otherwise, all items
    fs_awaited *items;
    size_t count, capacity;
    int request; // that new items belong to
} fs_awaited_list;

// This fills in the item's `request` and `comm`, and takes the lane out of its `context`.
void fs_awaited_add(fs_awaited_list *list, fs_awaited item);
void fs_awaited_add_message(fs_awaited_list *list, fs_awaited_kind kind, const fs_envelope *with);
void fs_awaited_add_other(fs_awaited_list *list, const char *what);
void fs_awaited_clear(fs_awaited_list *list);

#endif

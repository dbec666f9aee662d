// What the ranks of one node share: one memory file, and in it a mailbox for each. Ranks are named
// here by their index on the node.
#ifndef FS_CORE_NODE_H
#define FS_CORE_NODE_H

#include "core/heap.h"

enum { FS_NODE_STRIPES = 16 };

typedef struct {
    // Written by the owner before fs_node_open returns.
    int rank, pid;
    uint64_t probe_address, probe_value;
    fs_heap_ref inbox;     // written by the owner before the first barrier
    atomic_bool is_member; // from fs_node_open to fs_node_close; its release publishes `rank`
    _Atomic uint64_t inspection_due_ns; // only the first mailbox's is used
    // Peers read these at every message, so they change only around sleeps. See fs_node_ring.
    _Alignas(FS_CACHE_LINE) atomic_bool asleep;
    atomic_bool agent_asleep;
    // A hint, on a line of its own: the owner writes it at every wait.
    _Alignas(FS_CACHE_LINE) atomic_bool polling;
    // The locks on accumulates into the owner's memory.
    struct {
        _Alignas(FS_CACHE_LINE) atomic_bool held;
    } stripes[FS_NODE_STRIPES];
} fs_mailbox;

typedef struct {
    int index, size;
    int file;     // the shared memory file
    size_t slice; // rank i owns the file's bytes from (i + 1) * slice; mailboxes precede them
    fs_mailbox *mailboxes;
} fs_node_state;

extern FS_INTERNAL fs_node_state fs_node;

// Collective over the node. `name` is random, the same on all of its ranks, and unique to it.
// A peer's mailbox is valid after the next barrier.
int fs_node_open(uint64_t name, int index, int size, int rank);
void fs_node_close(void);

// Ends the job if a rank of the node has gone without closing, which not every launcher would do.
// One rank looks for all, and the next look is at `next_ns`.
void fs_node_inspect(uint64_t now_ns, uint64_t next_ns);

// Wakes a rank that sleeps in a wait. Call it after the store that the rank waits for.
void fs_node_ring(int index);
// Also wakes the rank's agent, if the rank is outside MPI.
void fs_node_ring_urgently(int index);

// Hints about a rank that waits inside MPI. The second usually misses the cache, and then makes the
// rank's next wait miss too.
bool fs_node_is_asleep(int index);
bool fs_node_is_polling(int index);

// For sleepers: the descriptor that a ring makes readable, and the way to silence it.
int fs_node_doorbell(void);
void fs_node_clear_doorbell(void);

// After the ranks' slices, each has one more, which mirrors its address space: this is where in
// the file its page at `address` (below a slice's size) goes, should it be moved there.
static inline uint64_t fs_node_mirror_of(int index, uintptr_t address) {
    return (size_t)(1 + fs_node.size + index) * fs_node.slice + address;
}

static inline fs_mailbox *fs_node_own_mailbox(void) { return &fs_node.mailboxes[fs_node.index]; }

#endif

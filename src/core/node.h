// What the ranks of one node share: one memory file, and in it a mailbox for each. Ranks are named
// here by their index on the node.
#ifndef FS_CORE_NODE_H
#define FS_CORE_NODE_H

#include "core/heap.h"

enum { FS_NODE_STRIPES = 16 };

typedef enum {
    FS_PRESENCE_AWAY,    // outside MPI
    FS_PRESENCE_POLLING, // waiting inside MPI, awake
    FS_PRESENCE_ASLEEP,  // waiting inside MPI, and needs its doorbell rung
} fs_presence;

typedef struct {
    // Written by the owner before fs_node_open returns.
    int pid;
    uint64_t probe_address, probe_value;
    fs_heap_ref inbox; // written by the owner before the first barrier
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
int fs_node_open(uint64_t name, int index, int size);
void fs_node_close(void);

// Wakes a rank that sleeps in a wait. Call it after the store that the rank waits for.
void fs_node_ring(int index);
// Also wakes the rank's agent, if the rank is outside MPI.
void fs_node_ring_urgently(int index);

fs_presence fs_node_presence(int index);

// For sleepers: the descriptor that a ring makes readable, and the way to silence it.
int fs_node_doorbell(void);
void fs_node_clear_doorbell(void);

static inline fs_mailbox *fs_node_own_mailbox(void) { return &fs_node.mailboxes[fs_node.index]; }

#endif

// What the ranks of one node share: one memory file, and in it a mailbox for each. Ranks are named
// here by their index on the node.
#ifndef FS_CORE_NODE_H
#define FS_CORE_NODE_H

#include "core/context.h"
#include "core/heap.h"
#include "core/span.h"

enum { FS_NODE_STRIPES = 16, FS_NODE_OFFERS = 16, FS_NODE_LEASES = 16 };

typedef enum {
    FS_ABSENT,    // it is not in a wait, but may be about to begin one
    FS_POLLING,   // a thread of its own is in a wait
    FS_COMPUTING, // since its last wait, its agent has had to act for it
} fs_presence;

typedef enum { FS_NO_AGENT, FS_AGENT_AWAKE, FS_AGENT_RESTING, FS_AGENT_SUMMONED } fs_agent_state;

typedef struct {
    _Alignas(FS_CACHE_LINE) atomic_bool held;
    bool may_be_leased; // guarded by the stripe itself
} fs_stripe;

typedef struct {
    // Written by the owner before fs_node_open returns.
    int rank, pid;
    uint64_t probe_address, probe_value; // the address is 0 if no rank is to attach to the owner
    fs_heap_ref inbox;                   // written by the owner before the first barrier
    fs_heap_ref batches[FS_CONTEXTS];    // each written by the owner before its first offer
    atomic_bool is_member; // from fs_node_open to fs_node_close; its release publishes `rank`
    _Atomic uint64_t inspection_due_ns; // only the first mailbox's is used
    // Peers read these at every message, so they change only around sleeps. See fs_node_ring.
    _Alignas(FS_CACHE_LINE) atomic_bool asleep;
    atomic_bool agent_asleep;
    // A hint, on a line of its own: the owner writes it at every wait.
    _Alignas(FS_CACHE_LINE) _Atomic fs_presence presence;
    atomic_uint large_copies; // another hint: counts those that the owner has begun as an origin
    _Alignas(FS_CACHE_LINE) _Atomic fs_agent_state agent; // see fs_node_summon
    // Work that peers ask the owner to do on its memory, or zeros.
    _Alignas(FS_CACHE_LINE) atomic_uint offers[FS_NODE_OFFERS];
    // The locks on accumulates into the owner's memory.
    fs_stripe stripes[FS_NODE_STRIPES];
    // The parts of that memory which the NIC has; see osc/fragment/leases.h.
    struct {
        _Alignas(FS_CACHE_LINE) atomic_uint listed; // a bit for each lease
        atomic_uint disputed;                       // and for each that a CPU is waiting for
        fs_shared_span ranges[FS_NODE_LEASES], disputes[FS_NODE_LEASES];
    } leases;
} fs_mailbox;

typedef struct {
    int index, size;
    int file; // the shared memory file
    size_t file_bytes;
    fs_mailbox *mailboxes;
} fs_node_state;

extern FS_INTERNAL fs_node_state fs_node;

// Collective over the node. `name` is random, the same on all of its ranks, and unique to it.
// A peer's mailbox is valid after the next barrier.
int fs_node_open(uint64_t name, int index, int size, int rank);
void fs_node_close(void);

// Under Yama, lets the descendants of this process attach to our memory, and nobody else. 0 names
// no process. Call it before that barrier.
void fs_node_admit_descendants(int launcher);

// Ends the job if a rank of the node has gone without closing, which not every launcher would do.
// One rank looks for all, and the next look is at `next_ns`.
void fs_node_inspect(uint64_t now_ns, uint64_t next_ns);

// Wakes a rank that sleeps in a wait. Call it after the store that the rank waits for.
void fs_node_ring(int index);
// Also wakes the rank's agent, if the rank is outside MPI.
void fs_node_ring_urgently(int index);

// Has the rank's agent look at its offers, on duty or not. Returns false if it has no agent on
// call.
bool fs_node_summon(int index);
// Ends its sleep, without a summons.
void fs_node_wake_own_agent(void);

// Hints about a rank that waits inside MPI. The last two usually miss the cache, and then make the
// rank's next wait miss too.
bool fs_node_is_asleep(int index);
fs_presence fs_node_presence(int index);
bool fs_node_is_polling(int index);

// For sleepers: the descriptor that a ring makes readable. The agent has a bell of its own for a
// summons, which it opens and closes; opening returns -1 and sets errno if it fails.
int fs_node_doorbell(void);
int fs_node_open_agent_bell(void);
void fs_node_silence(int bell);

// The file is sparse. It holds the mailboxes, then the heap up to here, and then, unless ulimit -f
// forbids it, pages that were moved from the user's memory.
#define FS_NODE_HEAP_END ((uint64_t)1 << 45)
#define FS_NODE_FILE_BYTES ((uint64_t)1 << 62)

// Gives a range of the file's pages back to the system. They then read as zeros.
void fs_node_discard(uint64_t offset, size_t bytes);

static inline fs_mailbox *fs_node_own_mailbox(void) { return &fs_node.mailboxes[fs_node.index]; }

#endif

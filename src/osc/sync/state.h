// The parts of a window, of a peer and of a control block that epochs need.
#ifndef FS_OSC_SYNC_STATE_H
#define FS_OSC_SYNC_STATE_H

#include "core/context.h"

enum { FS_OSC_COUNTERS = 32, FS_RECENT_PEERS = 4 };

typedef enum { FS_RWLOCK_STATE, FS_RWLOCK_TICKETS, FS_RWLOCK_WORDS } fs_rwlock_word;

// A target's lock; see rwlock.h. All of a CPU's accesses are sequentially consistent. A zeroed one
// is free.
typedef struct {
    _Atomic uint64_t words[FS_RWLOCK_WORDS];
} fs_rwlock;

// One caller's way into a lock. Once begun, it must be tried until it succeeds.
typedef struct fs_rwlock_attempt {
    // Adds to one of the lock's words and returns what that held. An amount of 0 only reads.
    uint64_t (*fetch_add)(struct fs_rwlock_attempt *self, fs_rwlock_word word, uint64_t amount);
    fs_rwlock *lock; // for fs_rwlock_fetch_add_by_cpu
    bool is_writer;
    // The rest starts as zero.
    uint32_t ahead; // how many tickets are still before its own
    enum { FS_ARRIVING, FS_GIVING_WAY, FS_COUNTED, FS_RETRYING, FS_QUEUED, FS_FIRST } stage;
    uint32_t ticket;
    uint64_t claims; // that it gives way to
    bool is_claiming;
    uint64_t since_ns;
} fs_rwlock_attempt;

// Shared with the node's other ranks.
typedef struct {
    _Alignas(FS_CACHE_LINE) fs_rwlock lock;
    atomic_int last_writer; // of that lock, for a stall's message: its rank plus 1, or 0
    // The side of the gate that this rank is on or waits for, plus 1; or 0. Only it writes here.
    _Alignas(FS_CACHE_LINE) atomic_uint gate_presence;
    _Alignas(FS_CACHE_LINE) _Atomic uint64_t counters[FS_OSC_COUNTERS]; // of notices, ever
    // How many access epochs on this rank the node's ranks have completed.
    _Alignas(FS_CACHE_LINE) _Atomic uint64_t completions;
    // A bit for each rank of the node, which that rank's posts to this one flip.
    _Atomic uint64_t posts[];
} fs_control_sync;

typedef enum { FS_GATE_LOCK_ALL, FS_GATE_EXCLUSIVE } fs_gate_side;

// See gate.h.
typedef struct {
    _Atomic uint64_t *word; // the node's, or `own_word`
    fs_gate_side side;      // of this rank's holders and waiters
    unsigned holders;

    // The rest is for a gate that spans nodes.
    _Atomic uint64_t own_word;
    unsigned waiters;
    unsigned admissions;          // counts the times that all of those became holders
    bool is_wanted;               // the root knows, or will, that the other side waits
    uint64_t wanted_ns;           // at the root: since when
    uint64_t round;               // counts the times that it has closed
    unsigned reports_due;         // from this rank and its children, for their subtrees
    bool has_reported;            // for this rank's own holders
    uint64_t blocked_ns;          // how long those have been seen blocked in MPI
    uint64_t seen_ns, seen_waits; // when that was last, and fs_waits_ended then
    bool was_in_wait;             // and whether a thread was waiting
    unsigned passes;              // how often the other side has passed them lately
    uint64_t passed_ns;           // the last time
    bool is_polled;
    fs_context_source source;
} fs_gate;

typedef struct {
    // A fence opens an epoch only if an operation follows it.
    enum { FS_FENCE_NONE, FS_FENCE_TENTATIVE, FS_FENCE_ACTIVE } fence;
    LIST_HEAD(, fs_osc_peer) open; // the open peers, but for those that MPI_Win_lock opened

    // A whole word, or the compiler reads it with the next flag in one load, which stalls behind a
    // store to either.
    size_t locked_peers;
    bool locked_all, lock_all_takes_locks;
    atomic_bool flush_is_legal; // in a passive epoch, with no monitor attached; read without a lock
    fs_gate gate;
    SLIST_HEAD(, fs_osc_peer) queried; // whose memory the program may load and store
    bool admits_queried; // MPI_Win_lock_all is past the gate, and must lock those as they come
    unsigned queries_in_progress; // that are doing so
    // The peers that the last MPI_Win_lock_all had open. If the count exceeds the array, it has
    // some.
    struct fs_osc_peer *recent[FS_RECENT_PEERS];
    size_t recent_count;

    struct fs_group *started; // of an access epoch begun by MPI_Win_start
    bool posted;
    struct fs_group *origins; // of the last MPI_Win_post, or NULL
    // How far the control block's count must get for that exposure epoch to end. A completion by
    // message counts by lowering this.
    int64_t completions_due;

    uint64_t notices_taken[FS_OSC_COUNTERS];
} fs_win_sync;

typedef struct {
    // Our access epoch on it.
    bool is_open, is_opening; // operations may go ahead
    LIST_ENTRY(fs_osc_peer) in_open;
    bool is_started, needs_post;
    unsigned posts; // received by message, and not yet used by an epoch
    bool post_bit;  // in our control block, as of the last post that was used

    bool is_locked;                                                // by MPI_Win_lock
    enum { FS_HOLD_NONE, FS_HOLD_SHARED, FS_HOLD_EXCLUSIVE } hold; // of its lock
    bool wants_exclusive;      // the last time that MPI_Win_lock had to wait
    const void *holder;        // names the thread that took that
    uint64_t request_sequence; // of that lock's message, if it returned ahead of its grant; or 0
    const struct fs_lock_protocol *protocol; // NULL until it is first locked
    fs_rwlock *cpu_lock;                     // if that protocol is this CPU's
    bool is_queried;
    SLIST_ENTRY(fs_osc_peer) in_queried;

    fs_rwlock_attempt request; // of the peer's, for our lock; all zero if there is none
} fs_peer_sync;

#endif

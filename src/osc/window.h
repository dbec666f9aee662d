// A window's state, and what the engine's files ask of each other.
#ifndef FS_OSC_WINDOW_H
#define FS_OSC_WINDOW_H

#include "osc/osc.h"

#include "osc/component.h"
#include "osc/pt2pt/list_cache.h"
#include "osc/remap/remap.h"
#include "osc/wire.h"

#include <sys/queue.h>

enum { FS_OSC_HABITUAL_PEERS = 4 };

// How a rank describes a range of its memory.
typedef struct {
    uint64_t address, bytes;
    fs_heap_ref shared; // to nothing, unless the node can map it
    uint64_t moved_to;  // otherwise: where its whole pages are in the node's file, or 0
} fs_osc_extent;

// What a window keeps while it uses memory that the user passed in.
typedef struct {
    void *block; // the heap block that it holds a reference on, or NULL
    fs_remap_claim claim;
} fs_osc_tenancy;

typedef struct {
    fs_osc_extent memory;
    uint64_t unit;
    uint64_t lock_address;
    uint64_t word_mode; // accumulates on aligned words use hardware atomics
} fs_osc_card;

// The answer to FS_WIRE_DESCRIBE. That to FS_WIRE_LOCATE has only the card's `memory`, which has no
// bytes if nothing is attached at the address.
typedef struct {
    fs_osc_card card;
    fs_osc_key key; // sent only as far as it is used
} fs_osc_description;

enum { FS_EXPOSE_MEMORY, FS_EXPOSE_LOCK, FS_EXPOSURES };

enum { FS_OSC_POST_WORDS = 7 };

// What a node's members of a window share. A card is written once, during creation.
typedef struct {
    _Alignas(FS_CACHE_LINE) _Atomic uint64_t global_lock;
    struct fs_osc_seat {
        _Alignas(FS_CACHE_LINE) _Atomic uint64_t lock;
        atomic_int last_writer; // of the lock, for a stall's message: its rank plus 1, or 0
        // Only others write these: a bit for each seat, which its posts to this rank flip, and a
        // count of the access epochs on this rank that the node's ranks have completed.
        _Alignas(FS_CACHE_LINE) _Atomic uint64_t posts[FS_OSC_POST_WORDS];
        _Atomic uint64_t completions;
        _Alignas(FS_CACHE_LINE) _Atomic uint64_t counters[FS_OSC_COUNTERS]; // of notices, ever
        _Alignas(FS_CACHE_LINE) fs_osc_card card;
    } seats[];
} fs_osc_table;

// Memory that this rank can operate on: its own, or what it knows of a peer's.
typedef struct {
    fs_osc_extent extent;
    fs_span mapped;  // the part of it that is mapped here, by the owner's addresses
    uintptr_t shift; // add it to those to get ours
    bool is_imported;
    uintptr_t imported;
} fs_osc_region;

static inline bool fs_osc_region_maps(const fs_osc_region *region, uintptr_t low, uintptr_t high) {
    return low >= region->mapped.low && high <= region->mapped.high;
}

typedef enum { FS_LINK_NODE, FS_LINK_NETWORK, FS_LINK_MESSAGES, FS_LINKS } fs_osc_link_kind;

// How the last operation reached memory that the mapped fast path does not, so that a small one
// nearby can skip the routing.
typedef struct {
    fs_span offsets; // from the window's start
    fs_osc_put_function *put;
    fs_osc_link *link;
    uintptr_t imported;
    fs_osc_step_function *step; // NULL unless gets and accumulates may go the same way
} fs_osc_shortcut;

// Another rank of the window, or this one. Made on first use.
typedef struct fs_osc_peer {
    fs_win *win;
    int rank;
    int owner;                // its node index, or -1
    bool is_local;            // reached through the node, not the network
    struct fs_osc_seat *seat; // NULL unless it is on this node
    struct fs_osc_target *target;
    LIST_ENTRY(fs_osc_peer) in_all;

    // Its memory. `is_known`: the card is here. `has_keys`: so are the network's keys.
    bool is_known, has_keys;
    fs_osc_card card;
    fs_osc_region memory;
    size_t open_bytes, accumulate_bytes; // its target's limits, in an access epoch
    uintptr_t lock_key;
    _Atomic uint64_t *lock_word;  // if this CPU works it
    void *regions;                // of a dynamic window: a search tree of those in use here
    fs_osc_region *recent_region; // of the last operation
    fs_osc_shortcut shortcut;
    size_t shortcut_limit; // where that ends, in an access epoch; otherwise 0
    unsigned revocations;

    // Our operations on it.
    fs_osc_link links[FS_LINKS];
    uint64_t awaited[FS_LINKS]; // by a flush of the whole window
    bool is_dirty;              // listed: some operation may be incomplete
    LIST_ENTRY(fs_osc_peer) in_dirty;
    bool last_atomic_commutes;
    bool is_ordered; // MPIX_Win_order has named it

    // Our access epoch on it.
    bool is_open, is_opening;                                      // operations may go ahead
    LIST_ENTRY(fs_osc_peer) in_open;                               // unless MPI_Win_lock opened it
    bool is_locked;                                                // by MPI_Win_lock
    enum { FS_HOLD_NONE, FS_HOLD_SHARED, FS_HOLD_EXCLUSIVE } hold; // of its lock word
    bool is_started, needs_post;
    unsigned posts; // received by message, and not yet used by an epoch
    bool post_bit;  // in our seat, as of the last post that was used

    // Its requests to us.
    STAILQ_HEAD(, fs_osc_held_request) held_up;
    LIST_ENTRY(fs_osc_peer) in_held_up;
    uint64_t lock_wanted_ns;
    fs_list_cache lists;
    int fault; // for the next reply
} fs_osc_peer;

// What the fast paths read without the engine lock; all zero sends them to the slow path. The
// limits are stored last, with release, and loaded first, with acquire.
typedef struct fs_osc_target {
    _Atomic size_t open_bytes;       // where its mapped part ends, while it is in an access epoch
    _Atomic size_t accumulate_bytes; // the same, if its accumulates take the lock
    size_t lead;                     // where that part starts
    size_t unit;
    uintptr_t base;
    fs_mailbox *locks;            // the owner's stripes
    fs_osc_peer *peer;            // engine lock
    uint32_t address;             // the low bits of the owner's name for `base`
    bool has_words;               // its accumulates are in word mode, and this CPU's to apply
    atomic_bool flushes_by_fence; // in a passive epoch, and not dirty
} fs_osc_target;

struct fs_win {
    int rank, size;
    fs_comm *comm;       // a private duplicate, whose context names the window; NULL once freed
    fs_comm *node_comm;  // borrowed from it
    unsigned references; // the user's, and one for each request
    int flavor;
    void *base;
    size_t bytes, unit;
    MPI_Aint size_attribute; // MPI_Win_get_attr hands out addresses of these
    int unit_attribute;
    fs_info *hints;
    struct fs_win_record *record; // NULL unless it was made while calls were watched

    const fs_osc_component *component;
    bool network_only;    // it carries on-node traffic too
    bool may_be_unmapped; // this rank's memory, for its neighbours
    bool needs_agent, has_agent;
    fs_osc_table *table;
    fs_heap_ref table_ref, memory_ref; // mapped by the window
    void *table_block;                 // the heap block that it holds a reference on
    fs_osc_tenancy tenancy;
    const char *unmapped_because; // of the user's memory that it took last; NULL if that is mapped
    struct fs_osc_seat *seat;
    void *exposures[FS_EXPOSURES]; // NULL where there is none
    struct fs_osc_attached *attached;

    LIST_HEAD(, fs_osc_peer) peers, dirty, open;

    // A fence opens an epoch only if an operation follows it.
    enum { FS_FENCE_NONE, FS_FENCE_TENTATIVE, FS_FENCE_ACTIVE } fence;
    unsigned locked_peers;
    bool locked_all, lock_all_checks;
    // The peers that the last such epoch had open. If the count exceeds the array, it has some.
    fs_osc_peer *habitual[FS_OSC_HABITUAL_PEERS];
    size_t habitual_count;
    fs_group *started; // of an access epoch begun by MPI_Win_start
    bool posted;
    // How far the seat's count must get for that exposure epoch to end. A notice by message counts
    // by lowering this.
    int64_t completions_due;

    uint64_t notices_taken[FS_OSC_COUNTERS];

    fs_osc_target targets[]; // by rank; only the pages of the ranks in use are ever touched
};

// ---- window.c
fs_win *fs_win_named(uint64_t name);
void fs_win_for_each(void (*visit)(fs_win *win));
void fs_win_release(fs_win *win);

// ---- memory.c: collective over the node; returns this rank's own status.
int fs_win_obtain_memory(fs_win *win, const fs_win_plan *plan, int status);
void fs_win_release_memory(fs_win *win);

// ---- tenancy.c
// Places and maps the user's memory as far as the window asks, and describes it. Call it before
// the memory is exposed. It may wait.
fs_osc_extent fs_win_take_memory(fs_win *win, void *base, size_t bytes, fs_osc_tenancy *tenancy);
// Accepts one that is all zero.
void fs_osc_tenancy_end(fs_osc_tenancy *tenancy);

// ---- select.c: collective.
int fs_win_choose_component(fs_win *win, const fs_info *info);
void fs_win_drop_component(fs_win *win);
void fs_osc_close_components(void);

// ---- hints.c
void fs_win_take_hints(fs_win *win, const fs_info *info);
bool fs_win_hint_enabled(const fs_win *win, const char *key);
// The key decides if it was given, and otherwise the setting.
bool fs_win_hint_or_setting(const fs_win *win, const char *key, fs_setting_id setting);
size_t fs_win_hint_number(const fs_win *win, const char *key);

// ---- peer.c
fs_osc_peer *fs_osc_peer_create(fs_win *win, int rank);
static inline fs_osc_peer *fs_osc_peer_at(fs_win *win, int rank) {
    fs_osc_peer *peer = win->targets[rank].peer;
    return FS_LIKELY(peer) ? peer : fs_osc_peer_create(win, rank);
}
static inline void fs_osc_peer_drop_shortcut(fs_osc_peer *peer) {
    peer->shortcut_limit = peer->shortcut.offsets.high = 0;
}
void fs_osc_peer_destroy(fs_osc_peer *peer);
// Sends a request, and waits for its answer.
void fs_osc_peer_ask(fs_osc_peer *peer, fs_wire_kind kind, uint64_t argument, void *answer,
                     size_t bytes);
// Gets what its route needs; and its card and keys, whatever its route.
int fs_osc_peer_learn(fs_osc_peer *peer);
int fs_osc_peer_describe(fs_osc_peer *peer);
// Each does nothing to a region that cannot be mapped, or has no key.
int fs_osc_region_map(const fs_osc_peer *peer, fs_osc_region *region);
int fs_osc_region_import(fs_osc_peer *peer, fs_osc_region *region, const fs_osc_key *key);
void fs_osc_region_close(fs_osc_peer *peer, fs_osc_region *region);

// ---- flush.c
static inline const fs_osc_component *fs_osc_carrier(const fs_win *win, fs_osc_link_kind kind) {
    return kind == FS_LINK_NODE      ? &fs_osc_sm
           : kind == FS_LINK_NETWORK ? win->component
                                     : &fs_osc_pt2pt;
}
// Call it after issuing anything on a link.
static inline void fs_osc_peer_mark_dirty(fs_osc_peer *peer) {
    if (peer->is_dirty) return;
    peer->is_dirty = true;
    atomic_store_explicit(&peer->target->flushes_by_fence, false, memory_order_relaxed);
    LIST_INSERT_HEAD(&peer->win->dirty, peer, in_dirty);
}
static inline bool fs_osc_link_reached(fs_osc_peer *peer, fs_osc_link_kind kind, uint64_t ticket) {
    return ticket == 0 || fs_osc_carrier(peer->win, kind)->is_complete(&peer->links[kind], ticket);
}
// Waits for everything issued so far on one link, on a peer's links, or on a window's.
void fs_osc_link_drain(fs_osc_peer *peer, fs_osc_link_kind kind);
int fs_osc_peer_drain(fs_osc_peer *peer, fs_win_completion completion);
int fs_win_drain(fs_win *win, fs_win_completion completion);

// ---- epoch.c
// Checks that an epoch allows access to the peer, and does what the epoch has put off until now.
int fs_osc_peer_open(fs_osc_peer *peer);
// What every operation begins with.
static inline int fs_osc_peer_access(fs_osc_peer *peer) {
    if (FS_UNLIKELY(!peer->is_open)) FS_TRY(fs_osc_peer_open(peer));
    if (peer->win->fence == FS_FENCE_TENTATIVE) peer->win->fence = FS_FENCE_ACTIVE;
    return MPI_SUCCESS;
}
void fs_win_close_peers(fs_win *win);
static inline int fs_check_assertions(int assertions, int allowed) {
    if (FS_LIKELY((assertions & ~allowed) == 0)) return MPI_SUCCESS;
    return fs_error(MPI_ERR_ASSERT, "assertion bits %#x mean nothing to this call",
                    assertions & ~allowed);
}

// ---- pscw.c
void fs_osc_peer_await_post(fs_osc_peer *peer);

// ---- lock.c
// For an epoch of MPI_Win_lock_all, on a peer's first use.
int fs_osc_peer_join_lock_all(fs_osc_peer *peer);
void fs_osc_peer_forget_lock(const fs_osc_peer *peer);

// ---- attach.c and locate.c: the two sides of a dynamic window
bool fs_win_covers(fs_win *win, uintptr_t address, size_t bytes);
fs_osc_region *fs_win_attached_at(fs_win *win, uintptr_t address);
// Also notes that `asker` must be told when the region is detached.
void fs_win_locate(fs_win *win, uintptr_t address, fs_osc_peer *asker, fs_osc_description *out);
void fs_win_take_revoked(fs_win *win);
void fs_win_detach_all(fs_win *win);
// Checks a target buffer. *out is the one region that holds it, or NULL if it takes several.
int fs_osc_peer_locate(fs_osc_peer *peer, const fs_buffer *target, uintptr_t low, uintptr_t high,
                       fs_osc_region **out);
void fs_osc_peer_revoke(fs_osc_peer *peer, uintptr_t address);
void fs_osc_peer_forget_regions(fs_osc_peer *peer);
// Orders regions by address, with overlap as equality.
int fs_osc_region_compare(const void *left, const void *right);
fs_osc_region *fs_osc_region_find(void *const *tree, uintptr_t address, size_t bytes);

// ---- order.c
// For a peer on the network: whether an operation that a key could carry must go by message.
bool fs_osc_order_needs_messages(fs_osc_peer *peer, const fs_osc_operation *operation);
// Waits for whatever has to take effect first, and which this link could overtake.
void fs_osc_order_await(fs_osc_peer *peer, fs_osc_link_kind next);

// ---- issue.c: as fs_win_issue, but no setting makes it wait.
int fs_osc_issue(fs_win *win, int rank, ptrdiff_t displacement, fs_osc_operation *operation);
// ---- word.c
int fs_osc_issue_words(fs_osc_peer *peer, fs_span touched, const fs_osc_operation *operation);
// ---- accumulate.c: applies one of the atomic verbs to mapped memory. It may wait for its lock.
void fs_osc_accumulate_mapped(const fs_osc_reach *reach, const fs_osc_operation *operation);
// ---- route.c
// The route for everything but word mode. `touched` spans the target buffer, and `region` holds it;
// that is NULL if it takes several.
int fs_osc_route(fs_osc_peer *peer, const fs_osc_region *region, fs_span touched,
                 const fs_osc_operation *operation);

// ---- service.c and validate.c: the target's side
void fs_osc_service_init(void);
void fs_osc_peer_abandon_requests(fs_osc_peer *origin);
// Adds a sound list to those of its origin, in a window of `ranks` ranks.
bool fs_osc_admit_list(fs_list_cache *lists, int ranks, const void *payload, size_t payload_bytes);
// If the step has a layout, this leaves it in *blocks.
bool fs_win_admits_step(fs_win *win, const fs_list_cache *lists, const fs_osc_step *step,
                        const void *payload, size_t payload_bytes, fs_stretch *blocks);

#endif

// The parts of a window and of a peer that say where their memory is.
#ifndef FS_OSC_WINDOW_STATE_H
#define FS_OSC_WINDOW_STATE_H

#include "core/heap.h"
#include "core/span.h"

#include <sys/queue.h>

// How a rank describes a range of its memory.
typedef struct {
    uint64_t address, bytes;
    fs_heap_ref shared; // to nothing, unless the node can map it
    uint64_t moved_to;  // otherwise: where its whole pages are in the node's file, or 0
} fs_osc_extent;

// What a rank tells its peers about its part of a window.
typedef struct {
    fs_osc_extent memory;
    uint64_t unit;
    uint64_t control_address; // where the rank has its control block
    uint64_t word_mode;       // accumulates on aligned words use hardware atomics
} fs_window_descriptor;

// Memory that this rank can operate on: its own, or what it knows of a peer's.
typedef struct {
    fs_osc_extent extent;
    fs_span mapped;  // the part of it that is mapped here, by the owner's addresses
    uintptr_t shift; // add it to those to get ours
    bool is_imported;
    uintptr_t imported; // its key
} fs_region;

// A window's use of some of the user's memory. Every such use is claimed, moved or not: peers and
// devices may write to claimed pages at any time, so those stay where they are, in or out.
typedef struct fs_remap_claim {
    fs_span memory; // empty while nothing is claimed
    LIST_ENTRY(fs_remap_claim) link;
} fs_remap_claim;

// What a window keeps while it uses memory that the user passed in.
typedef struct {
    void *block; // the heap block that it holds a reference on, or NULL
    fs_remap_claim claim;
} fs_user_region;

// The table that a node's members of a window share: this head, and then their control blocks.
typedef struct {
    _Alignas(FS_CACHE_LINE) _Atomic uint64_t gate; // see sync/gate.h
} fs_control_table;

enum { FS_EXPOSE_MEMORY, FS_EXPOSE_LOCK, FS_EXPOSURES };

// Some of this rank's memory, as the network's component has it.
typedef struct {
    fs_span span;
    void *exposure; // or NULL
} fs_exposed_memory;

// Of accumulates, as in the info key accumulate_ordering.
enum {
    FS_READ_AFTER_READ = 1,
    FS_READ_AFTER_WRITE = 2,
    FS_WRITE_AFTER_READ = 4,
    FS_WRITE_AFTER_WRITE = 8,
    FS_ALL_ORDERINGS = 15,
};

typedef struct {
    struct fs_info *hints;
    unsigned waived_orderings;
    bool expects_atomics; // the hints say so
    fs_control_table *table;
    size_t control_bytes;               // from one control block to the next
    fs_heap_ref table_ref, segment_ref; // mapped by the window
    void *table_block, *segment_block;  // the heap blocks that this rank allocated, or NULL
    void *segments;                     // where those of a contiguous shared window start, or NULL
    fs_user_region user_region;
    const char *unmapped_because;  // of the user's memory that it took last; NULL if that is mapped
    void *exposures[FS_EXPOSURES]; // NULL where there is none
    struct fs_attached_regions *attached;
    bool has_agent;
} fs_win_memory;

typedef struct {
    bool is_known; // the descriptor is here
    bool has_keys; // so are the network's keys
    fs_window_descriptor descriptor;
    fs_region whole; // of a window that is not dynamic
    uintptr_t lock_key;
    void *regions;     // of a dynamic window: a search tree of those in use here
    fs_region *recent; // of those
    unsigned revocations;
} fs_peer_memory;

#endif

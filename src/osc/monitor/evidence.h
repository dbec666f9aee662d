// What the report's advice rests on: how often a window was used in some costly way, and the time
// that its calls then took. Engine lock.
#ifndef FS_OSC_MONITOR_EVIDENCE_H
#define FS_OSC_MONITOR_EVIDENCE_H

#include "osc/monitor/counts.h"

enum { FS_SMALL_OPERATION_BYTES = 256 };

// An operation's time is that of issuing it, and that of a call which completes only its like.
typedef enum {
    FS_SMALL_UNMAPPED,  // small operations on the node's unmapped memory
    FS_SMALL_TRANSFERS, // small puts and gets between nodes
    FS_CPU_ATOMICS,     // of at most 8 bytes, which went as messages
    // Small transfers that followed another of their verb to their target, with no synchronisation
    // of the window between. Their time is part of that of all small transfers.
    FS_JOINABLE_TRANSFERS,
    FS_LONE_FLUSHES,    // of one put or accumulate, with another as the thread's very next call
    FS_CONTENDED_LOCKS, // that waited far longer than a round trip takes
    FS_FENCE_BARRIERS,  // the part of a fence that waits for other ranks
    FS_PATTERNS_OF_USE,
} fs_pattern_of_use;

extern const char *const fs_pattern_of_use_names[FS_PATTERNS_OF_USE];

typedef struct {
    uint64_t count, ns;
} fs_cost;

typedef struct {
    fs_cost costs[FS_PATTERNS_OF_USE];
    // Of the operations on links since the window's last synchronisation, on this rank.
    uint64_t round, operations;
    unsigned shared_patterns; // a bit for each that all of them have
} fs_evidence;

// This thread begins any call.
void fs_evidence_begin_call(fs_sync kind);
void fs_evidence_note_operation(fs_evidence *evidence, fs_osc_peer *peer, fs_route route,
                                const fs_osc_operation *operation);
// It ends one on a window. Of the call's waits, `barrier_ns` were for messages from other ranks.
void fs_evidence_end_call(fs_evidence *evidence, fs_sync kind, uint64_t waited_ns,
                          uint64_t barrier_ns);

#endif

// What this rank's one-sided calls have done. Operations are counted at their origin, by the slow
// path: the fast paths stay shut while anything holds the counting on. Engine lock.
#ifndef FS_OSC_MONITOR_COUNTS_H
#define FS_OSC_MONITOR_COUNTS_H

#include "osc/state.h"

// Calls, by how they synchronise.
typedef enum {
    FS_SYNC_FENCE,
    FS_SYNC_POST,
    FS_SYNC_START,
    FS_SYNC_COMPLETE,
    FS_SYNC_WAIT,
    FS_SYNC_LOCK,
    FS_SYNC_UNLOCK,
    FS_SYNC_FLUSH,
    FS_SYNC_NOTIFY_WAIT,
    FS_SYNC_FREE,
    FS_SYNC_OPERATION, // does what its epoch put off: waits for a post or a lock
    FS_SYNC_OTHER,     // only its waits are counted
    FS_SYNCS,
} fs_sync;

extern const char *const fs_verb_names[FS_OSC_VERBS], *const fs_route_names[FS_ROUTES],
                                                          *const fs_sync_names[FS_SYNCS];

// A size class holds what is too large for those before it. The last has no limit.
enum { FS_SIZE_CLASSES = 20 };
static inline size_t fs_size_class_limit(int size_class) { return (size_t)8 << size_class; }

// Nothing but counters, so that two of them add up word by word.
typedef struct {
    uint64_t operations[FS_OSC_VERBS][FS_ROUTES][FS_SIZE_CLASSES];
    uint64_t bytes[FS_OSC_VERBS][FS_ROUTES];
    uint64_t calls[FS_SYNCS], waited_ns[FS_SYNCS];
} fs_counts;

typedef struct {
    uint64_t operations, bytes;
} fs_traffic;

// Each selector is one value, or FS_EVERY.
enum { FS_EVERY = -1 };
uint64_t fs_counts_operations(const fs_counts *counts, int verb, int route, int size_class);
fs_traffic fs_counts_traffic(const fs_counts *counts, int verb, int route);
void fs_counts_add(fs_counts *sum, const fs_counts *more);

extern FS_INTERNAL fs_counts fs_osc_totals;
// What went to a rank of the job, through any window.
fs_traffic fs_osc_traffic_to(int job_rank);

// The listener that counts.
void fs_osc_count(const fs_osc_peer *peer, fs_route route, const fs_osc_operation *operation);

// Counting goes on while there is a hold. It may begin at any time, even inside an epoch.
void fs_osc_hold_counting(void);
void fs_osc_release_counting(void);

#endif

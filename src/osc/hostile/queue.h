// The operations that are put off on one peer.
#ifndef FS_OSC_HOSTILE_QUEUE_H
#define FS_OSC_HOSTILE_QUEUE_H

#include "osc/hostile/delayed.h"
#include "osc/hostile/hostile.h"

typedef struct fs_delayed_queue {
    fs_osc_peer *peer;
    fs_delayed *list; // oldest first
    size_t count, capacity;
    uint64_t last_serial, random;
    // A thread has taken some out, and not yet issued them all. Nothing may overtake those.
    bool is_issuing;
    int failure; // of operations that no call was there to hear of
    char *failure_cause;
    LIST_ENTRY(fs_delayed_queue) in_waiting; // while it has any
} fs_delayed_queue;

// ---- queue.c

fs_delayed_queue *fs_delayed_queue_of(fs_osc_peer *peer, uint64_t seed);
// Gives the operation its serial. A full queue first issues some of what it has.
int fs_delayed_queue_add(fs_delayed_queue *queue, fs_delayed *delayed);
// As fs_hostile_issue_on_peer, for the operations with these serials.
int fs_delayed_queue_issue(fs_delayed_queue *queue, uint64_t first, uint64_t last,
                           fs_completion_kind kind);
// Sees to the end all the operations of each queue that has had one since before this time.
// Returns whether there was such a queue.
bool fs_delayed_queues_complete_older(uint64_t time_ns);

// ---- overdue.c

int fs_hostile_start_timer(void);

#endif

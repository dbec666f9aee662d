// A hash table of first-in, first-out queues, one for each envelope. Entries are embedded in their
// owners, so queueing allocates nothing but the table's own growth. A zeroed table is empty.
#ifndef FS_COMM_P2P_QUEUES_H
#define FS_COMM_P2P_QUEUES_H

#include "core/base.h"

// What a message is matched by. Peers go by world rank, so any group can talk in any context.
typedef struct {
    uint64_t context; // with its lane
    int peer;         // or MPI_ANY_SOURCE
    int tag;          // or MPI_ANY_TAG
} fs_envelope;

static inline bool fs_envelopes_equal(const fs_envelope *a, const fs_envelope *b) {
    return a->context == b->context && a->peer == b->peer && a->tag == b->tag;
}

typedef struct fs_queue_entry {
    fs_envelope key;
    struct fs_queue_entry *next, *previous; // a ring of the entries with this key
    struct fs_queue_entry *chain;           // in a queue's head: the bucket's next queue
} fs_queue_entry;

typedef struct {
    fs_queue_entry **buckets;
    size_t capacity, queues;
} fs_queues;

// The oldest entry with this key, or NULL.
fs_queue_entry *fs_queues_first(const fs_queues *table, const fs_envelope *key);
void fs_queues_append(fs_queues *table, fs_queue_entry *entry);
void fs_queues_remove(fs_queues *table, fs_queue_entry *entry);
// Forgets the entries.
void fs_queues_clear(fs_queues *table);

#endif

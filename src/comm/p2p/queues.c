#include "comm/p2p/queues.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 64 };

// The link to the head of the key's queue, or the null link at the end of its bucket.
static inline fs_queue_entry **link_to(const fs_queues *table, const fs_envelope *key) {
    const uint64_t golden = 0x9e3779b97f4a7c15U;
    uint64_t mixed = key->context * golden + ((uint64_t)key->tag << 32 | (uint32_t)key->peer);
    // The top bits of a product are the well-mixed ones.
    size_t bucket = mixed * golden >> (__builtin_clzll(table->capacity) + 1);
    fs_queue_entry **link = &table->buckets[bucket];
    while (*link && !fs_envelopes_equal(&(*link)->key, key)) link = &(*link)->chain;
    return link;
}

static FS_NOINLINE void grow(fs_queues *table) {
    fs_queues old = *table;
    table->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
    table->buckets = fs_allocate_zeroed(table->capacity, sizeof(fs_queue_entry *));
    for (size_t bucket = 0; bucket < old.capacity; bucket++)
        for (fs_queue_entry *head = old.buckets[bucket], *next; head; head = next) {
            next = head->chain;
            head->chain = NULL;
            *link_to(table, &head->key) = head;
        }
    free(old.buckets);
}

fs_queue_entry *fs_queues_first(const fs_queues *table, const fs_envelope *key) {
    return table->queues ? *link_to(table, key) : NULL;
}

void fs_queues_append(fs_queues *table, fs_queue_entry *entry) {
    if (FS_UNLIKELY(table->queues == table->capacity)) grow(table);
    fs_queue_entry **link = link_to(table, &entry->key), *head = *link;
    if (head) {
        entry->next = head;
        entry->previous = head->previous;
        head->previous->next = entry;
        head->previous = entry;
    } else {
        *link = entry->next = entry->previous = entry;
        entry->chain = NULL;
        table->queues++;
    }
}

void fs_queues_remove(fs_queues *table, fs_queue_entry *entry) {
    fs_queue_entry **link = link_to(table, &entry->key);
    if (entry->next == entry) {
        *link = entry->chain;
        table->queues--;
        return;
    }
    entry->previous->next = entry->next;
    entry->next->previous = entry->previous;
    if (*link == entry) {
        entry->next->chain = entry->chain;
        *link = entry->next;
    }
}

void fs_queues_clear(fs_queues *table) {
    free(table->buckets);
    *table = (fs_queues){0};
}

// A receive is queued under its own envelope, wildcards and all, and an arrival looks under each
// pattern that is in use. A kept message is queued under every pattern that a receive has ever
// used, and a receive looks under its own. A program without wildcards pays for one queue.
#include "comm/p2p/match.h"

#include "comm/comm.h"

#include <stdlib.h>

enum { ANY_SOURCE = 1, ANY_TAG = 2 };

static fs_queues postings, messages;
// A receive that is posted while no other is stays out of the table, and so is the oldest.
static fs_posting *lone;
static size_t posted[FS_PATTERNS], posted_wildcards;
static uint64_t last_order;
static TAILQ_HEAD(, fs_message) arrivals = TAILQ_HEAD_INITIALIZER(arrivals);
static bool indexed[FS_PATTERNS];

static unsigned pattern_of(const fs_envelope *wanted) {
    return (wanted->peer == MPI_ANY_SOURCE ? ANY_SOURCE : 0U) |
           (wanted->tag == MPI_ANY_TAG ? ANY_TAG : 0U);
}

static fs_envelope blur(const fs_envelope *exact, unsigned pattern) {
    return (fs_envelope){exact->context, pattern & ANY_SOURCE ? MPI_ANY_SOURCE : exact->peer,
                         pattern & ANY_TAG ? MPI_ANY_TAG : exact->tag};
}

void fs_match_post(fs_posting *posting) {
    posting->order = ++last_order;
    if (!lone && postings.queues == 0) {
        lone = posting;
        return;
    }
    unsigned pattern = pattern_of(&posting->entry.key);
    posted[pattern]++;
    posted_wildcards += pattern != 0;
    fs_queues_append(&postings, &posting->entry);
}

void fs_match_withdraw(fs_posting *posting) {
    posting->order = 0;
    if (posting == lone) {
        lone = NULL;
        return;
    }
    unsigned pattern = pattern_of(&posting->entry.key);
    posted[pattern]--;
    posted_wildcards -= pattern != 0;
    fs_queues_remove(&postings, &posting->entry);
}

static fs_posting *first_posting(const fs_envelope *key) {
    fs_queue_entry *entry = fs_queues_first(&postings, key);
    return entry ? FS_CONTAINER(entry, fs_posting, entry) : NULL;
}

static bool accepts(const fs_envelope *wanted, const fs_envelope *exact) {
    fs_envelope key = blur(exact, pattern_of(wanted));
    return fs_envelopes_equal(&key, wanted);
}

static FS_NOINLINE fs_posting *oldest_in_table(const fs_envelope *envelope) {
    fs_posting *oldest = first_posting(envelope);
    for (unsigned pattern = 1; posted_wildcards && pattern < FS_PATTERNS; pattern++) {
        fs_envelope key = blur(envelope, pattern);
        fs_posting *rival = posted[pattern] ? first_posting(&key) : NULL;
        if (rival && (!oldest || rival->order < oldest->order)) oldest = rival;
    }
    return oldest;
}

fs_posting *fs_match_claim(const fs_envelope *envelope) {
    fs_posting *oldest =
        lone && accepts(&lone->entry.key, envelope) ? lone : oldest_in_table(envelope);
    if (oldest) fs_match_withdraw(oldest);
    return oldest;
}

static bool meets_wildcards(const fs_message *message) {
    return message->entries[0].key.context % FS_LANES == FS_LANE_USER;
}

static void index_message(fs_message *message, unsigned pattern) {
    message->entries[pattern].key = blur(&message->entries[0].key, pattern);
    fs_queues_append(&messages, &message->entries[pattern]);
}

void fs_match_keep(fs_message *message) {
    fs_queues_append(&messages, &message->entries[0]);
    TAILQ_INSERT_TAIL(&arrivals, message, arrival);
    for (unsigned pattern = 1; meets_wildcards(message) && pattern < FS_PATTERNS; pattern++)
        if (indexed[pattern]) index_message(message, pattern);
}

void fs_match_take(fs_message *message) {
    fs_queues_remove(&messages, &message->entries[0]);
    TAILQ_REMOVE(&arrivals, message, arrival);
    for (unsigned pattern = 1; meets_wildcards(message) && pattern < FS_PATTERNS; pattern++)
        if (indexed[pattern]) fs_queues_remove(&messages, &message->entries[pattern]);
}

static FS_NOINLINE void start_index(unsigned pattern) {
    indexed[pattern] = true;
    fs_message *message;
    TAILQ_FOREACH (message, &arrivals, arrival)
        if (meets_wildcards(message)) index_message(message, pattern);
}

fs_message *fs_match_find(const fs_envelope *wanted) {
    if (TAILQ_EMPTY(&arrivals)) return NULL;
    unsigned pattern = pattern_of(wanted);
    if (pattern != 0 && !indexed[pattern]) start_index(pattern);
    fs_queue_entry *entry = fs_queues_first(&messages, wanted);
    return entry ? FS_CONTAINER(entry - pattern, fs_message, entries) : NULL;
}

fs_message *fs_match_find_offer(const fs_envelope *envelope, uint64_t send) {
    fs_queue_entry *first = fs_queues_first(&messages, envelope);
    for (fs_queue_entry *entry = first; entry; entry = entry->next == first ? NULL : entry->next) {
        fs_message *message = FS_CONTAINER(entry, fs_message, entries);
        if (message->offer.send == send) return message;
    }
    return NULL;
}

void fs_match_finalize(void) {
    for (fs_message *message = TAILQ_FIRST(&arrivals), *next; message; message = next) {
        next = TAILQ_NEXT(message, arrival);
        free(message);
    }
    TAILQ_INIT(&arrivals);
    fs_queues_clear(&messages);
    fs_queues_clear(&postings);
    lone = NULL;
}

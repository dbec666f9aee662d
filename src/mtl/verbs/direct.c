// Large payloads, which their receiver fetches by RDMA reads.
#include "mtl/verbs/direct.h"

#include "core/agent.h"
#include "core/in_flight.h"
#include "core/progress.h"
#include "fabric/verbs/transfer.h"

#include <stdlib.h>

enum {
    // Half of the bounce pool. A stage comes back only after messages that need the other half.
    MOST_STAGES = 16,
    MOST_READS_AT_ONCE = 64, // which bounds the pages that are pinned, and the cost of a poll
};

_Static_assert(sizeof(fs_mtl_key) == sizeof(fs_verbs_keys), "a key has a word for each rail");
_Static_assert((int)FS_MTL_STAGE_BYTES <= FS_VERBS_BOUNCE_MAX, "a stage comes from the pool");

typedef struct pending_read {
    fs_verbs_transfer transfer;
    fs_buffer into;
    fs_verbs_keys keys;
    uintptr_t address;
    size_t bytes, queued;
    bool has_begun;
    uint64_t last_request;
    fs_completion *landed;
    TAILQ_ENTRY(pending_read) link;
} pending_read;

static TAILQ_HEAD(, pending_read) reads = TAILQ_HEAD_INITIALIZER(reads);
static size_t stages_out;

// ---- The sender's side

// It cannot count as in flight, since its receive may be posted at any time. Private pages that are
// exchanged meanwhile stay pinned, and keep the message. Those in the node's file would be cleared.
static void *expose(const void *base, size_t bytes, fs_mtl_key *key) {
    if (fs_user_pages_are_moved) return NULL;
    fs_registration *exposure =
        fs_verbs_borrow(fs_span_of(base, bytes), FS_FOR_PEERS | FS_KEEPS_LOCK);
    if (exposure) memcpy(key, fs_verbs_keys_of(exposure).on, sizeof *key);
    return exposure;
}

static void withdraw(void *exposure) { fs_registration_release(exposure); }

static char *take_stage(fs_mtl_key *key) {
    if (stages_out == MOST_STAGES || !fs_verbs_bounce_available(FS_MTL_STAGE_BYTES)) return NULL;
    stages_out++;
    *key = (fs_mtl_key){{fs_verbs_bounce_registration()->rkey}};
    return fs_verbs_bounce_take(FS_MTL_STAGE_BYTES);
}

static void return_stage(const char *stage) {
    stages_out--;
    fs_verbs_bounce_return(stage);
}

// ---- The receiver's side

// Returns whether it queued anything.
static bool queue_more(pending_read *read) {
    size_t before = read->queued;
    if (before == read->bytes) return false;
    if (!read->has_begun) fs_verbs_transfer_begin(&read->transfer, read->bytes, FS_KEEPS_LOCK);
    read->has_begun = true;
    for (size_t moved = 1; read->queued < read->bytes && moved > 0; read->queued += moved)
        moved = fs_verbs_transfer_move(&read->transfer, read->address + read->queued, read->queued,
                                       read->bytes - read->queued);
    read->last_request = read->transfer.connection->queued;
    fs_verbs_post(read->transfer.connection);
    if (read->queued == read->bytes) fs_verbs_transfer_end(&read->transfer);
    return read->queued > before;
}

static bool has_landed(const pending_read *read) {
    return read->queued == read->bytes &&
           fs_verbs_has_confirmed(read->transfer.connection, read->last_request);
}

static bool poll_reads(void);

static fs_rest arm_reads(void) { return poll_reads() ? FS_REST_NONE : FS_REST_NAP; }

static fs_source source = {.poll = poll_reads, .arm = arm_reads};

static void drop(pending_read *read) {
    if (read->has_begun && read->queued < read->bytes) fs_verbs_transfer_end(&read->transfer);
    TAILQ_REMOVE(&reads, read, link);
    if (TAILQ_EMPTY(&reads)) fs_progress_remove(&source);
    free(read);
}

// A completion may add reads, but removes none.
static bool poll_reads(void) {
    bool worked = false;
    size_t seen = 0;
    for (pending_read *read = TAILQ_FIRST(&reads), *next; read && seen++ < MOST_READS_AT_ONCE;
         read = next) {
        next = TAILQ_NEXT(read, link);
        worked |= queue_more(read);
        if (!has_landed(read)) continue;
        fs_completion *landed = read->landed;
        drop(read);
        landed->done(landed);
        worked = true;
    }
    return worked;
}

static void start_read(int peer, uintptr_t address, fs_mtl_key key, const fs_buffer *into,
                       size_t bytes, bool is_scratch, fs_completion *landed) {
    pending_read *read = fs_allocate(sizeof *read);
    *read = (pending_read){.into = *into, .address = address, .bytes = bytes, .landed = landed};
    read->has_begun = is_scratch; // with no registration
    memcpy(&read->keys, &key, sizeof key);
    read->transfer = (fs_verbs_transfer){fs_verbs_find(peer), .may_stripe = true,
                                         .local = &read->into, .remote_keys = &read->keys};
    bool is_first = TAILQ_EMPTY(&reads);
    TAILQ_INSERT_TAIL(&reads, read, link);
    if (!is_first) return;
    fs_progress_add(&source);
    fs_agent_attend();
    queue_more(read);
}

void fs_mtl_verbs_direct_close(void) {
    for (pending_read *read = TAILQ_FIRST(&reads), *next; read; read = next) {
        next = TAILQ_NEXT(read, link);
        drop(read);
    }
    stages_out = 0;
}

const fs_mtl_direct fs_mtl_verbs_direct = {expose, withdraw, take_stage, return_stage, start_read};

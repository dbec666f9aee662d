// Messages within a node. Each rank has one inbox, a ring that all of its peers write, so memory
// does not grow with their number. A small message is one cache line, which is also its signal.
#include "mtl/component.h"

#include "affinity/affinity.h"
#include "boot/boot.h"
#include "core/heap.h"
#include "core/node.h"
#include "core/progress.h"

#include <stdlib.h>

enum { PRIORITY = 100, RING_BYTES = 128 * 1024, RECORDS_PER_POLL = 32 };

typedef struct {
    // Its position in the ring's endless stream, under the job's random id so that no stale payload
    // looks like it. The writer's release pairs with the owner's acquire.
    _Atomic uint64_t stamp;
    uint32_t bytes;
    int32_t source;
    char data[];
} record;

typedef struct {
    // Writers claim room here. Relaxed: the stamp publishes the record.
    _Alignas(2 * FS_CACHE_LINE) _Atomic uint64_t claimed;
    // The owner's release pairs with a writer's acquire, before that writer reuses the room.
    _Alignas(2 * FS_CACHE_LINE) _Atomic uint64_t consumed;
    atomic_bool closed;
    // A record that starts near the end runs on past it, and is never split.
    _Alignas(2 * FS_CACHE_LINE) char ring[RING_BYTES + sizeof(record) + FS_MTL_PACKET_MAX];
} inbox;

typedef struct {
    inbox *box;        // mapped on first use
    uint64_t limit;    // claims up to here are known to be free
    uint64_t position; // of the record being written
} writer;

static inbox *own;
static uint64_t own_position;
static writer *writers; // by node index
static struct {
    int peer;           // or -1
    const record *next; // where our next record goes, unless another rank writes there first
} last_written;

static record *record_at(inbox *box, uint64_t position) {
    return (record *)(box->ring + position % RING_BYTES);
}

static uint64_t stamp_for(uint64_t position) { return position ^ (fs_job.id | 1); }

static size_t footprint(size_t bytes) { return fs_align_up(sizeof(record) + bytes, FS_CACHE_LINE); }

static const record *next_record(void) {
    record *next = record_at(own, own_position);
    return atomic_load_explicit(&next->stamp, memory_order_acquire) == stamp_for(own_position)
               ? next
               : NULL;
}

// A rank that has waited for the peer that it last wrote to will probably write there next. The
// line for that then comes from the peer's cache while the program gets this record.
static void expect_to_answer(const record *received) {
    if (last_written.peer == received->source) fs_prefetch_to_write(last_written.next);
    last_written.peer = -1;
}

// Looking behind an awaited record would miss the cache.
static FS_FLATTEN bool poll_inbox(void) {
    int handled = 0, most = fs_progress_stops_early ? 1 : RECORDS_PER_POLL;
    for (const record *next; handled < most && (next = next_record()); handled++) {
        if (fs_progress_stops_early) expect_to_answer(next);
        fs_mtl_receive(next->source, next->data, next->bytes);
        own_position += footprint(next->bytes);
        atomic_store_explicit(&own->consumed, own_position, memory_order_release);
    }
    return handled > 0;
}

// The fence puts it after the loads by which the caller has learnt of a sender's later acts.
uint64_t fs_mtl_mark_queue(void) {
    atomic_thread_fence(memory_order_acquire);
    return atomic_load_explicit(&own->claimed, memory_order_relaxed);
}

bool fs_mtl_has_handled(uint64_t mark) { return own_position >= mark; }

static fs_rest arm_inbox(void) { return next_record() ? FS_REST_NONE : FS_REST_SLEEP; }

static fs_source source = {.poll = poll_inbox, .arm = arm_inbox};

static int query(const void *job) {
    return job && fs_job.nodes > 1 ? fs_decline("it serves only peers on this node") : PRIORITY;
}

static int open_inbox(void) {
    void *memory;
    FS_TRY(fs_affinity_allocate(sizeof *own, _Alignof(inbox), FS_PLACE_DEFAULT, &memory));
    own = memory; // no block has been freed yet, so it is zero
    own_position = 0;
    last_written.peer = -1;
    fs_node_own_mailbox()->inbox = fs_heap_ref_of(own);
    writers = fs_allocate_zeroed((size_t)fs_node.size, sizeof *writers);
    fs_progress_add(&source);
    return MPI_SUCCESS;
}

static void close_inbox(void) {
    atomic_store_explicit(&own->closed, true, memory_order_relaxed);
    fs_progress_remove(&source);
    free(writers);
}

static void map_inbox(writer *to, int index) {
    void *memory;
    if (fs_heap_map(&fs_node.mailboxes[index].inbox, &memory) != MPI_SUCCESS)
        fs_fatal("cannot reach rank %d: %s", fs_job_rank_at(index), fs_error_cause());
    to->box = memory;
}

// Whether claims up to `end` are free. A closed inbox takes anything, since nobody will read it.
static bool has_room(writer *to, uint64_t end) {
    if (FS_LIKELY(end <= to->limit)) return true;
    to->limit = atomic_load_explicit(&to->box->consumed, memory_order_acquire) + RING_BYTES;
    return end <= to->limit || atomic_load_explicit(&to->box->closed, memory_order_relaxed);
}

static char *begin(int peer, size_t least, size_t *room) {
    int index = fs_job_node_index_of(peer);
    writer *to = &writers[index];
    if (FS_UNLIKELY(!to->box)) map_inbox(to, index);
    uint64_t position = atomic_load_explicit(&to->box->claimed, memory_order_relaxed), end;
    fs_prefetch_to_write(record_at(to->box, position)); // it comes while we claim it
    do {
        end = position + footprint(least);
        if (!has_room(to, end)) {
            fs_node_ring_urgently(index);
            return NULL;
        }
    } while (!atomic_compare_exchange_weak_explicit(&to->box->claimed, &position, end,
                                                    memory_order_relaxed, memory_order_relaxed));
    to->position = position;
    last_written.peer = peer;
    last_written.next = record_at(to->box, end);
    *room = least; // an open record holds up those behind it, so nothing is coalesced
    return record_at(to->box, position)->data;
}

static void end(int peer, size_t bytes, bool urgent) {
    int index = fs_job_node_index_of(peer);
    const writer *to = &writers[index];
    record *written = record_at(to->box, to->position);
    written->bytes = (uint32_t)bytes;
    written->source = fs_job.rank;
    atomic_store_explicit(&written->stamp, stamp_for(to->position), memory_order_release);
    urgent ? fs_node_ring_urgently(index) : fs_node_ring(index);
}

const fs_mtl_component fs_mtl_shm = {
    .base = {"shm", "a ring in shared memory; always used within a node", query},
    .open = open_inbox,
    .close = close_inbox,
    .begin = begin,
    .end = end,
};

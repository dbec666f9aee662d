#include "osc/hostile/queue.h"

#include "boot/boot.h"
#include "core/hash.h"
#include "core/wait.h"
#include "osc/access/access.h"
#include "osc/access/mapped.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 4, MOST_IN_QUEUE = 1024, MOST_IN_ALL = 65536 };

static LIST_HEAD(, fs_delayed_queue) waiting = LIST_HEAD_INITIALIZER(waiting);
static size_t count_in_all;

// Each queue has a sequence of its own, so that its order does not depend on the others' timing.
fs_delayed_queue *fs_delayed_queue_of(fs_osc_peer *peer, uint64_t seed) {
    if (peer->delayed) return peer->delayed;
    fs_delayed_queue *queue = peer->delayed = FS_NEW(fs_delayed_queue);
    queue->peer = peer;
    queue->random = fs_hash_number(
        fs_hash_number(fs_hash_number(seed, (uint64_t)fs_job.rank), (uint64_t)peer->job_rank),
        peer->win->name);
    return queue;
}

static void forget(fs_delayed_queue *queue, size_t count) {
    count_in_all -= count;
    queue->count -= count;
    if (count == 0 || queue->count > 0) return;
    LIST_REMOVE(queue, in_waiting);
    free(queue->list);
    queue->list = NULL;
    queue->capacity = 0;
}

// A link may read an origin buffer until the operation is complete here, and a copy must last that
// long.
static int issue_taken(fs_osc_peer *peer, fs_delayed *taken, size_t count) {
    int status = MPI_SUCCESS;
    bool has_copies = false;
    for (fs_delayed *each = taken; each < taken + count; each++) {
        has_copies |= each->copy && each->operation.verb != FS_OSC_COMPARE_SWAP;
        status = fs_first_failure(status, fs_osc_issue(peer, each->displacement, &each->operation,
                                                       &(fs_endpoint *){NULL}));
    }
    if (has_copies) status = fs_first_failure(status, fs_peer_complete(peer, FS_COMPLETE_LOCALLY));
    for (size_t i = 0; i < count; i++) fs_delayed_release(&taken[i]);
    return status;
}

// Only a put or an accumulate can be complete here before it has reached its target.
static bool mark_due(fs_delayed_queue *queue, uint64_t first, uint64_t last,
                     fs_completion_kind kind) {
    bool has_any = false;
    for (size_t i = 0; i < queue->count; i++) {
        fs_delayed *each = &queue->list[i];
        each->is_due = each->serial >= first && each->serial <= last &&
                       (kind == FS_COMPLETE_REMOTELY || fs_osc_fetches(each->operation.verb) ||
                        !fs_delayed_copy_origin(each));
        has_any |= each->is_due;
    }
    return has_any;
}

// For the thread that has set `is_issuing`.
static int issue_range(fs_delayed_queue *queue, uint64_t first, uint64_t last,
                       fs_completion_kind kind) {
    if (!mark_due(queue, first, last, kind)) return MPI_SUCCESS;
    fs_delayed *taken = fs_allocate(queue->count * sizeof *taken);
    size_t count =
        fs_delayed_take_due(queue->list, queue->count, queue->peer->win->memory.waived_orderings,
                            &queue->random, taken);
    forget(queue, count);
    int status = issue_taken(queue->peer, taken, count);
    free(taken);
    return status;
}

static int take_failure(fs_delayed_queue *queue) {
    if (queue->failure == MPI_SUCCESS) return MPI_SUCCESS;
    int status = fs_error(queue->failure, "%s", queue->failure_cause);
    queue->failure = MPI_SUCCESS;
    return status;
}

int fs_delayed_queue_issue(fs_delayed_queue *queue, uint64_t first, uint64_t last,
                           fs_completion_kind kind) {
    FS_WAIT_TO_TAKE(!queue->is_issuing);
    queue->is_issuing = true;
    int status = issue_range(queue, first, last, kind);
    queue->is_issuing = false;
    return status == MPI_SUCCESS ? take_failure(queue) : status;
}

int fs_delayed_queue_add(fs_delayed_queue *queue, fs_delayed *delayed) {
    while (queue->count >= MOST_IN_QUEUE || (queue->count > 0 && count_in_all >= MOST_IN_ALL))
        FS_TRY(fs_delayed_queue_issue(queue, 0, queue->list[queue->count / 2].serial,
                                      FS_COMPLETE_REMOTELY));
    if (queue->count == queue->capacity) {
        queue->capacity = FS_MAX(2 * queue->capacity, FIRST_CAPACITY);
        queue->list = fs_reallocate(queue->list, queue->capacity, sizeof *delayed);
    }
    if (queue->count == 0) LIST_INSERT_HEAD(&waiting, queue, in_waiting);
    delayed->serial = ++queue->last_serial;
    delayed->delayed_ns = fs_now_ns();
    queue->list[queue->count++] = *delayed;
    count_in_all++;
    return MPI_SUCCESS;
}

int fs_hostile_issue_on_peer(fs_osc_peer *peer, fs_completion_kind kind) {
    fs_delayed_queue *queue = peer->delayed;
    return queue ? fs_delayed_queue_issue(queue, 0, queue->last_serial, kind) : MPI_SUCCESS;
}

int fs_hostile_issue_on_window(fs_win *win, fs_completion_kind kind) {
    int status = MPI_SUCCESS;
    fs_osc_peer *peer;
    LIST_FOREACH (peer, &win->peers, in_all)
        status = fs_first_failure(status, fs_hostile_issue_on_peer(peer, kind));
    return status;
}

// The window cannot be freed meanwhile, since that waits for `is_issuing`.
static void complete_unasked(fs_delayed_queue *queue) {
    queue->is_issuing = true;
    int status = issue_range(queue, 0, queue->last_serial, FS_COMPLETE_REMOTELY);
    status = fs_first_failure(status, fs_peer_complete(queue->peer, FS_COMPLETE_REMOTELY));
    fs_osc_complete_mapped();
    queue->is_issuing = false;
    if (status == MPI_SUCCESS) return;
    queue->failure = status;
    free(queue->failure_cause);
    queue->failure_cause = fs_duplicate(fs_error_cause());
}

static fs_delayed_queue *first_older(uint64_t time_ns) {
    fs_delayed_queue *queue;
    LIST_FOREACH (queue, &waiting, in_waiting)
        if (!queue->is_issuing && queue->list[0].delayed_ns < time_ns) break;
    return queue;
}

// The list can change whenever a queue is seen to, so each search begins anew.
bool fs_delayed_queues_complete_older(uint64_t time_ns) {
    bool has_any = false;
    for (fs_delayed_queue *queue; (queue = first_older(time_ns)); has_any = true)
        complete_unasked(queue);
    return has_any;
}

void fs_peer_drop_delayed(fs_osc_peer *peer) {
    fs_delayed_queue *queue = peer->delayed;
    if (!queue) return;
    for (size_t i = 0; i < queue->count; i++) fs_delayed_release(&queue->list[i]);
    forget(queue, queue->count);
    free(queue->failure_cause);
    free(queue);
    peer->delayed = NULL;
}

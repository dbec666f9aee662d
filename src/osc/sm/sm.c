// Memory on this node that is not mapped here, such as a window on malloc'd memory. Operations
// become entries in batches, unless the kernel is quicker at copying them directly.
#include "boot/boot.h"
#include "core/agent.h"
#include "core/progress.h"
#include "osc/sm/entries.h"
#include "osc/sm/offer.h"
#include "osc/sm/queue.h"
#include "osc/sm/ways.h"

enum { PRIORITY = 100 };

static int open_link(fs_osc_link *link) {
    fs_batch_queue *queue;
    FS_TRY(fs_batch_queue_to(link->context, fs_job_node_index_of(link->peer), &queue));
    link->state = queue;
    return MPI_SUCCESS;
}

static bool is_complete(fs_osc_link *link, uint64_t sequence) {
    return ((const fs_batch_queue *)link->state)->finished >= sequence;
}

static void flush(fs_osc_link *link, FS_UNUSED uint64_t sequence) {
    fs_batch_queue_submit(link->state);
}

static int query(const void *subject) {
    const fs_osc_subject *window = subject;
    return window && window->spans_nodes ? fs_decline("the window spans several nodes") : PRIORITY;
}

static fs_rest arm_offers(void) { return fs_offers_are_waiting() ? FS_REST_NONE : FS_REST_SLEEP; }

static fs_source offers = {.poll = fs_offers_serve, .arm = arm_offers};
static bool takes_offers;

static void serve_neighbours(void) {
    if (!takes_offers) fs_progress_add(&offers);
    takes_offers = true;
}

static int serve_neighbours_by_agent(void) { return fs_agent_put_on_call(fs_offers_serve); }

static void close_sm(void) {
    if (takes_offers) fs_progress_remove(&offers);
    takes_offers = false;
    fs_agent_take_off_call();
    fs_offers_finalize();
    fs_batch_queues_finalize();
}

const fs_osc_node_component fs_osc_sm = {
    .component =
        {
            .base = {"sm", "shared memory and cross-memory attach; always used within a node",
                     query},
            .capabilities = {.has_contexts = true},
            .issue = fs_ways_issue,
            .issue_small_put = fs_entries_add_small_put,
            .issue_small = fs_entries_add_small,
            .flush = flush,
            .is_complete = is_complete,
            .open_link = open_link,
            .close = close_sm,
        },
    .serve_neighbours = serve_neighbours,
    .serve_neighbours_by_agent = serve_neighbours_by_agent,
    .issue_raise = fs_entries_add_raise,
    .copy_large = fs_ways_copy_large,
};

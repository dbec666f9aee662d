// Creating and freeing windows, which involves every folder of the engine.
#include "osc/osc.h"

#include "boot/boot.h"
#include "comm/coll.h"
#include "core/cma.h"
#include "core/hash.h"
#include "core/tsan.h"
#include "core/wait.h"
#include "osc/access/lease_holder.h"
#include "osc/host.h"
#include "osc/monitor/watch.h"
#include "osc/select.h"
#include "osc/sync/gate.h"
#include "osc/window/lease_owner.h"
#include "osc/window/region.h"

#include <limits.h>
#include <stdio.h>

// Counting shuts the fast paths, which have no room for a test of anything else.
static bool needs_slow_paths(void) { return fs_tsan_is_on || fs_osc_is_hostile; }

void fs_osc_init(void) {
    fs_osc_by_message->listen(&fs_osc_engine_as_host);
    fs_osc_watch_init();
    fs_hostile_init();
    if (needs_slow_paths()) fs_osc_hold_counting();
}

void fs_win_destroy(fs_win *win) {
    win->is_freed = true; // first, since what follows may give up the engine lock
    fs_win_unregister(win);
    fs_win_close_record(win);
    fs_gate_destroy(win);
    fs_win_drop_leases(win);
    for (fs_osc_peer *peer; (peer = LIST_FIRST(&win->peers));) {
        fs_peer_drop_delayed(peer);
        fs_peer_close_atomics(peer);
        fs_peer_destroy(peer);
    }
    fs_win_detach_all(win);
    fs_win_drop_component(win);
    fs_win_release_memory(win);
    if (win->sync.started) fs_group_release(win->sync.started);
    if (win->sync.origins) fs_group_release(win->sync.origins);
    fs_info_destroy(win->memory.hints);
    fs_comm_release(win->comm);
    fs_win_release(win);
}

int fs_osc_settle(void) {
    fs_hostile_stop_timer();
    return fs_osc_settle_components();
}

static void destroy_unfreed(void *win) { fs_win_destroy(win); }

// Windows that the user never freed go now, before the components that they use.
void fs_osc_finalize(void) {
    fs_win_unregister_all(destroy_unfreed);
    fs_osc_close_components();
    if (needs_slow_paths()) fs_osc_release_counting();
}

static bool may_attach_to_all(const fs_comm *node) {
    for (int rank = 0; rank < node->size; rank++) {
        int index = fs_job_node_index_of(fs_group_world_rank(node->group, rank));
        if (rank != node->rank && !fs_cma_allowed(index)) return false;
    }
    return true;
}

// A rank that failed too keeps its own error.
static int spread_failure(fs_comm *comm, int culprit, int error_class, int own_status) {
    char cause[MPI_MAX_ERROR_STRING] = "";
    snprintf(cause, sizeof cause, "%s", fs_error_cause());
    FS_TRY(fs_coll_bcast_bytes(comm, cause, sizeof cause, culprit));
    if (own_status != MPI_SUCCESS) return own_status;
    return fs_error(error_class, "rank %d could not create its part of the window: %s", culprit,
                    cause);
}

// Only records need it. It is less than what the other ranks propose.
static int64_t proposed_site(const fs_win *win) {
    if (win->rank != 0 || !fs_wait_observer) return INT64_MAX;
    return (int64_t)(fs_hash_text(win->made_at.offset, win->made_at.object) >> 2);
}

// Spreads the lowest failing rank's error and rank 0's site, and finds whether all ranks may attach
// to their neighbours.
static int agree_on_memory(fs_win *win, int status, bool *all_attach) {
    enum { FAILURE, ALL_ATTACH, SITE, VALUES };
    int64_t values[VALUES] = {
        [FAILURE] = status == MPI_SUCCESS ? INT64_MAX : (int64_t)win->rank << 32 | status,
        [ALL_ATTACH] = win->flavor != MPI_WIN_FLAVOR_CREATE || may_attach_to_all(win->node_comm),
        [SITE] = proposed_site(win)};
    FS_TRY(fs_coll_allreduce_basic(win->comm, values, VALUES, FS_TYPE(MPI_INT64_T), FS_OP_MIN));
    if (values[FAILURE] != INT64_MAX)
        return spread_failure(win->comm, (int)(values[FAILURE] >> 32),
                              (int)(values[FAILURE] & INT_MAX), status);
    *all_attach = values[ALL_ATTACH];
    win->site = (uint64_t)values[SITE];
    return MPI_SUCCESS;
}

static int set_up(fs_win *win, const fs_win_plan *plan) {
    bool all_attach = false;
    fs_win_set_hints(win, plan->info, true);
    FS_TRY(agree_on_memory(win, fs_win_obtain_memory(win, plan->base, plan->info, plan->status),
                           &all_attach));
    FS_TRY(fs_win_choose_component(win, plan, all_attach));
    fs_gate_init(win);
    if (fs_wait_observer) fs_win_open_record(win);
    return MPI_SUCCESS;
}

int fs_win_create(fs_comm *comm, const fs_win_plan *plan, fs_win **out) {
    fs_comm *own;
    FS_TRY(fs_comm_dup(comm, &own));
    fs_win *win = fs_allocate_zeroed(1, sizeof *win + (size_t)own->size * sizeof *win->targets);
    win->rank = own->rank;
    win->size = own->size;
    win->name = own->context;
    win->comm = own;
    win->node_comm = fs_comm_on_node(own);
    win->references = 1;
    win->made_at = fs_find_caller(plan->return_address);
    win->flavor = plan->flavor;
    win->bytes = plan->status == MPI_SUCCESS ? plan->bytes : 0;
    win->size_attribute = (MPI_Aint)plan->bytes;
    win->unit = plan->unit;
    win->unit_attribute = (int)plan->unit;
    // A peer may leave the selection's last agreement, and send, before this rank does.
    fs_win_register(win);
    int status = set_up(win, plan);
    if (status == MPI_SUCCESS)
        *out = win;
    else
        fs_win_destroy(win);
    return status;
}

int fs_win_shared_query(fs_win *win, int rank, void **base, size_t *bytes, size_t *unit) {
    fs_osc_peer *peer;
    FS_TRY(fs_win_find_segment(win, rank, &peer));
    const fs_region *memory = &peer->memory.whole;
    bool is_mapped = fs_span_holds(memory->mapped, fs_region_span(memory));
    if (is_mapped && memory->extent.bytes > 0) FS_TRY(fs_peer_admit_directly(peer));
    *base = is_mapped ? (void *)(memory->extent.address + memory->shift) : NULL;
    *bytes = is_mapped ? memory->extent.bytes : 0;
    *unit = peer->memory.descriptor.unit;
    return MPI_SUCCESS;
}

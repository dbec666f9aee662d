// Creating and freeing windows.
#include "osc/window.h"

#include "boot/boot.h"
#include "comm/coll.h"
#include "core/cma.h"
#include "core/map.h"
#include "osc/watch.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

static fs_map windows; // by name, for arriving messages

void fs_osc_init(void) {
    fs_osc_service_init();
    fs_osc_watch_init();
}

fs_win *fs_win_named(uint64_t name) { return fs_map_find(&windows, name); }

void fs_win_for_each(void (*visit)(fs_win *win)) {
    for (size_t i = 0; i < windows.capacity; i++)
        if (windows.entries[i].value) visit(windows.entries[i].value);
}

void fs_win_release(fs_win *win) {
    if (--win->references == 0) free(win);
}

// No peer uses the window any more.
static void dismantle(void *record) {
    fs_win *win = record;
    fs_map_remove(&windows, win->comm->context);
    fs_win_close_record(win);
    for (fs_osc_peer *peer = LIST_FIRST(&win->peers), *next; peer; peer = next) {
        next = LIST_NEXT(peer, in_all);
        fs_osc_peer_destroy(peer);
    }
    fs_win_detach_all(win);
    fs_win_drop_component(win);
    fs_win_release_memory(win);
    if (win->started) fs_group_release(win->started);
    fs_info_destroy(win->hints);
    fs_comm_release(win->comm);
    win->comm = NULL;
    fs_win_release(win);
}

// Windows that the user never freed go now, before the components that they use.
void fs_osc_finalize(void) {
    fs_map_clear(&windows, dismantle);
    fs_osc_close_components();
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

// Spreads the lowest failing rank's error, and settles whether this rank needs its agent even
// without a network: to tell peers about attached regions, or to act where they cannot attach.
static int agree_on_memory(fs_win *win, int status) {
    enum { FAILURE, ALL_ATTACH, VALUES };
    int64_t values[VALUES] = {
        [FAILURE] = status == MPI_SUCCESS ? INT64_MAX : (int64_t)win->rank << 32 | status,
        [ALL_ATTACH] = win->flavor != MPI_WIN_FLAVOR_CREATE || may_attach_to_all(win->node_comm)};
    FS_TRY(fs_coll_allreduce_basic(win->comm, values, VALUES, FS_TYPE(MPI_INT64_T), FS_OP_MIN));
    if (values[FAILURE] != INT64_MAX)
        return spread_failure(win->comm, (int)(values[FAILURE] >> 32),
                              (int)(values[FAILURE] & INT_MAX), status);
    bool is_dynamic = win->flavor == MPI_WIN_FLAVOR_DYNAMIC;
    win->may_be_unmapped = is_dynamic || (win->bytes > 0 && !win->seat->card.memory.shared.arena);
    win->needs_agent = is_dynamic || (win->may_be_unmapped && !values[ALL_ATTACH]);
    return MPI_SUCCESS;
}

int fs_win_create(fs_comm *comm, const fs_win_plan *plan, fs_win **out) {
    fs_comm *own;
    FS_TRY(fs_comm_dup(comm, &own));
    fs_win *win = fs_allocate_zeroed(1, sizeof *win + (size_t)own->size * sizeof *win->targets);
    *win = (fs_win){.rank = own->rank,
                    .size = own->size,
                    .comm = own,
                    .node_comm = fs_comm_on_node(own),
                    .references = 1,
                    .flavor = plan->flavor,
                    .bytes = plan->status == MPI_SUCCESS ? plan->bytes : 0,
                    .unit = plan->unit,
                    .size_attribute = (MPI_Aint)plan->bytes,
                    .unit_attribute = (int)plan->unit};
    fs_win_take_hints(win, plan->info);
    // A peer may leave the selection's last agreement, and send, before this rank does.
    fs_map_set(&windows, own->context, win);
    int status = agree_on_memory(win, fs_win_obtain_memory(win, plan, plan->status));
    if (status == MPI_SUCCESS) status = fs_win_choose_component(win, plan->info);
    if (status == MPI_SUCCESS && fs_osc_is_watching()) fs_win_open_record(win);
    if (status == MPI_SUCCESS)
        *out = win;
    else
        dismantle(win);
    return status;
}

int fs_win_quiesce(fs_win *win) {
    int status = fs_win_drain(win, FS_COMPLETE_REMOTELY);
    FS_TRY(fs_coll_barrier(win->comm));
    return status;
}

void fs_win_destroy(fs_win *win) { dismantle(win); }

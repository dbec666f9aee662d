#include "osc/sync/flush.h"

#include "core/tsan.h"
#include "core/wait.h"
#include "osc/hostile/hostile.h"
#include "osc/sync/epoch.h"
#include "osc/window/window.h"

#include <stdlib.h>

enum { SPIN_CREDIT = 4096, CROWDED_SPIN_CREDIT = 256 };

// The user may be spinning on a flag that a peer's request, or a peer on this core, would change.
static void pause_if_due(bool follows_store) {
    if (FS_LIKELY(!fs_osc_spin_is_due(follows_store))) return;
    fs_engine_enter();
    fs_osc_thread.spin_credit = fs_progress_crowded() ? CROWDED_SPIN_CREDIT : SPIN_CREDIT;
    fs_wait_give_way();
    fs_engine_leave();
}

int fs_win_check_passive(const fs_win *win) {
    if (fs_win_is_passive(win)) return MPI_SUCCESS;
    return fs_error(MPI_ERR_RMA_SYNC, "no passive-target epoch is open: the window is not locked");
}

int fs_win_check_locked(fs_win *win, int rank) {
    FS_TRY(fs_win_check_passive(win));
    if (win->sync.locked_all || fs_peer_at(win, rank)->sync.is_locked) return MPI_SUCCESS;
    return fs_error(MPI_ERR_RMA_SYNC, "target rank %d is not locked", rank);
}

// A flush that waits for the network polls meanwhile, and the agent serves such a window besides.
// It needs no pause, which may be a system call, unless ranks share cores.
static bool needs_pause(const fs_win *win, fs_completion_kind kind) {
    return !win->endpoints.capabilities.crosses_nodes || kind == FS_COMPLETE_LOCALLY ||
           !fs_win_context_is_dirty(win, fs_context_index(FS_MAIN_CONTEXT)) ||
           fs_progress_crowded();
}

int fs_peer_flush(fs_osc_peer *peer, fs_completion_kind kind) {
    int status = fs_peer_issue_delayed(peer, kind);
    bool pauses = fs_peer_is_idle(peer) || needs_pause(peer->win, kind);
    status = fs_first_failure(status, fs_peer_complete(peer, kind));
    bool has_stored = fs_osc_complete_mapped();
    if (pauses) pause_if_due(has_stored);
    return status;
}

int fs_win_flush_all(fs_win *win, fs_completion_kind kind) {
    int status = fs_win_issue_delayed(win, kind);
    bool pauses = needs_pause(win, kind);
    status = fs_first_failure(status, fs_win_complete_operations(win, kind));
    bool has_stored = fs_osc_complete_mapped();
    if (pauses) pause_if_due(has_stored);
    return status;
}

// The user's own stores count here, so the fence is unconditional.
void fs_sync_memory(void) {
    fs_tsan_tell(FS_TSAN_RELEASE);
    pause_if_due(false);
    fs_fence();
    fs_tsan_tell(FS_TSAN_ACQUIRE);
}

typedef struct {
    fs_request base;
    fs_win *win;
    fs_endpoint *endpoint; // goes when the window is freed, which completes everything
    uint64_t goals[FS_LINKS];
    int status;
} tracker;

static bool test_tracker(fs_request *request) {
    tracker *tracked = FS_CONTAINER(request, tracker, base);
    if (tracked->win->is_freed) return true;
    fs_endpoint *endpoint = tracked->endpoint;
    fs_context_lock(endpoint->context);
    bool is_complete = fs_endpoint_has_reached(endpoint, tracked->goals);
    if (is_complete) tracked->status = fs_endpoint_take_failure(endpoint);
    fs_context_unlock(endpoint->context);
    return is_complete;
}

static int report_tracker(fs_request *request, FS_UNUSED MPI_Status *status) {
    int failure = FS_CONTAINER(request, tracker, base)->status;
    if (failure == MPI_SUCCESS) return MPI_SUCCESS;
    return fs_error(failure, "a one-sided operation failed at its target");
}

static void destroy_tracker(fs_request *request) {
    tracker *tracked = FS_CONTAINER(request, tracker, base);
    fs_win_release(tracked->win);
    free(tracked);
}

static void list_tracker(fs_request *request, fs_awaited_list *list) {
    const tracker *tracked = FS_CONTAINER(request, tracker, base);
    if (tracked->win->is_freed) return;
    fs_awaited_add(list, (fs_awaited){FS_AWAIT_OPERATIONS, tracked->endpoint->peer->job_rank,
                                      .win = tracked->win});
}

fs_request *fs_win_track(fs_win *win, fs_endpoint *pending) {
    static const fs_request_kind kind = {.test = test_tracker,
                                         .report = report_tracker,
                                         .destroy = destroy_tracker,
                                         .list_awaited = list_tracker};
    pause_if_due(fs_osc_thread.has_stored);
    if (!pending) return fs_request_finished();
    tracker *tracked = fs_allocate(sizeof *tracked);
    *tracked = (tracker){.win = win, .endpoint = pending};
    fs_request_init(&tracked->base, &kind);
    win->references++;
    fs_context_enter(pending->context);
    fs_endpoint_start_completion(pending, FS_COMPLETE_LOCALLY, tracked->goals);
    fs_context_leave();
    return &tracked->base;
}

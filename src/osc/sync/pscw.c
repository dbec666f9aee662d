// Post, start, complete and wait. Posts are kept for each peer, so one may come early. On a node
// they go through the control blocks: a target cannot post again before its origin completes, so a
// bit does for that. Their sequentially consistent updates pair with the acquires here. Between
// nodes they are messages, which the agent sends on if they have to queue.
#include "osc/sync/sync.h"

#include "core/tsan.h"
#include "core/wait.h"
#include "osc/access/mapped.h"
#include "osc/endpoint/message.h"
#include "osc/hostile/hostile.h"
#include "osc/sync/epoch.h"
#include "osc/window/window.h"

static int window_rank(const fs_win *win, const fs_group *group, int member) {
    return fs_group_rank_of(win->comm->group, fs_group_world_rank(group, member));
}

static fs_osc_peer *member_of(fs_win *win, const fs_group *group, int member) {
    return fs_peer_at(win, window_rank(win, group, member));
}

static int check_members(const fs_win *win, const fs_group *group) {
    for (int member = 0; member < group->size; member++)
        if (window_rank(win, group, member) == MPI_UNDEFINED)
            return fs_error(MPI_ERR_GROUP, "member %d of the group is not in the window", member);
    return MPI_SUCCESS;
}

// Where the posts of the rank with the control block `poster` show in `control`.
static _Atomic uint64_t *post_word(const fs_win *win, fs_control_block *control,
                                   const fs_control_block *poster, uint64_t *bit) {
    size_t index = fs_win_node_rank_of(win, poster);
    *bit = (uint64_t)1 << index % 64;
    return &control->sync.posts[index / 64];
}

static void send_post(fs_osc_peer *origin) {
    if (!origin->is_local) {
        fs_peer_signal(origin, FS_MESSAGE_POST, 0);
        return;
    }
    uint64_t bit;
    _Atomic uint64_t *word = post_word(origin->win, origin->control, origin->win->control, &bit);
    atomic_fetch_xor(word, bit);
    fs_node_ring(origin->node_index);
}

static bool has_posted(const fs_osc_peer *target) {
    if (target->sync.posts > 0 || !target->control) return target->sync.posts > 0;
    uint64_t bit;
    _Atomic uint64_t *word = post_word(target->win, target->win->control, target->control, &bit);
    return !(atomic_load_explicit(word, memory_order_acquire) & bit) == target->sync.post_bit;
}

int fs_win_post(fs_win *win, fs_group *origins, int assertions) {
    FS_TRY(fs_check_assertions(assertions, MPI_MODE_NOCHECK | MPI_MODE_NOSTORE | MPI_MODE_NOPUT));
    FS_TRY(check_members(win, origins));
    if (win->sync.posted) return fs_error(MPI_ERR_RMA_SYNC, "the window is already posted");
    FS_TRY(fs_win_leave_fence(win));
    win->sync.posted = true;
    if (win->sync.origins != origins) {
        if (win->sync.origins) fs_group_release(win->sync.origins);
        win->sync.origins = fs_group_retain(origins);
    }
    win->sync.completions_due += origins->size;
    for (int member = 0; member < origins->size && !(assertions & MPI_MODE_NOCHECK); member++)
        send_post(member_of(win, origins, member));
    return MPI_SUCCESS;
}

// Does not wait: each target's post is awaited when the target is first used.
int fs_win_start(fs_win *win, fs_group *targets, int assertions) {
    FS_TRY(fs_check_assertions(assertions, MPI_MODE_NOCHECK));
    FS_TRY(check_members(win, targets));
    FS_TRY(fs_win_begin_access(win, false));
    win->sync.started = fs_group_retain(targets);
    for (int member = 0; member < targets->size; member++) {
        fs_osc_peer *peer = member_of(win, targets, member);
        peer->sync.is_started = true;
        peer->sync.needs_post = !(assertions & MPI_MODE_NOCHECK);
    }
    return MPI_SUCCESS;
}

void fs_peer_await_post(fs_osc_peer *peer) {
    if (!peer->sync.needs_post) return;
    FS_WAIT_UNTIL(has_posted(peer));
    if (peer->sync.posts > 0)
        peer->sync.posts--;
    else
        peer->sync.post_bit = !peer->sync.post_bit;
    peer->sync.needs_post = false;
}

// A message follows our other messages, so those need no answer first; other routes must be done.
static int send_completion(fs_osc_peer *peer) {
    fs_peer_await_post(peer); // or an earlier epoch of the target's would count the completion
    int status = fs_peer_await_other_routes(peer);
    if (peer->is_local) {
        atomic_fetch_add(&peer->control->sync.completions, 1);
        fs_node_ring(peer->node_index);
    } else {
        fs_peer_request(peer, FS_MESSAGE_COMPLETE, 0, FS_OSC_AT_ONCE);
    }
    peer->sync.is_started = false;
    return status;
}

static bool is_exposed(fs_osc_peer *target) {
    return !target->sync.needs_post || has_posted(target);
}

// Then the completion need not wait for the answers to its gets, which saves a round trip.
static bool has_only_messages_ahead(fs_osc_peer *target) {
    fs_osc_link *network = fs_peer_link(target, FS_ROUTE_NETWORK);
    return !target->is_local && is_exposed(target) && fs_link_has_reached(network, network->last) &&
           fs_peer_precedes_message(target, FS_ROUTE_MESSAGES);
}

// To the targets that have had none, and are ready. `is_ready` may be NULL for all.
static int send_completions(fs_win *win, bool (*is_ready)(fs_osc_peer *)) {
    const fs_group *targets = win->sync.started;
    int status = MPI_SUCCESS;
    for (int member = 0; member < targets->size; member++) {
        fs_osc_peer *peer = member_of(win, targets, member);
        if (peer->sync.is_started && (!is_ready || is_ready(peer)))
            status = fs_first_failure(status, send_completion(peer));
    }
    return status;
}

// Those that have posted go first, so that a late target holds up no other.
int fs_win_complete(fs_win *win) {
    fs_group *targets = win->sync.started;
    if (!targets) return fs_error(MPI_ERR_RMA_SYNC, "MPI_Win_start has not been called");
    int status = fs_win_issue_delayed(win, FS_COMPLETE_REMOTELY);
    fs_osc_complete_mapped();
    fs_win_close_peers(win);
    if (win->endpoints.capabilities.crosses_nodes)
        status = fs_first_failure(status, send_completions(win, has_only_messages_ahead));
    status = fs_first_failure(status, fs_win_complete_operations(win, FS_COMPLETE_LOCALLY));
    status = fs_first_failure(status, send_completions(win, is_exposed));
    status = fs_first_failure(status, send_completions(win, NULL));
    win->sync.started = NULL;
    fs_group_release(targets);
    return status;
}

static int check_posted(const fs_win *win) {
    return win->sync.posted ? MPI_SUCCESS
                            : fs_error(MPI_ERR_RMA_SYNC, "MPI_Win_post has not been called");
}

static bool all_completed(const fs_win *win) {
    return (int64_t)atomic_load_explicit(&win->control->sync.completions, memory_order_acquire) >=
           win->sync.completions_due;
}

int fs_win_wait(fs_win *win) {
    FS_TRY(check_posted(win));
    FS_WAIT_UNTIL(all_completed(win));
    win->sync.posted = false;
    return MPI_SUCCESS;
}

int fs_win_test(fs_win *win, bool *finished) {
    FS_TRY(check_posted(win));
    if (!all_completed(win)) fs_wait_poll_politely();
    win->sync.posted = !all_completed(win);
    *finished = !win->sync.posted;
    if (*finished) fs_tsan_tell(FS_TSAN_ACQUIRE);
    return MPI_SUCCESS;
}

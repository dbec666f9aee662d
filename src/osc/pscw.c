// Post, start, complete and wait. Posts are kept for each peer, so one may come early. On a node
// the signals go through the seats: a target cannot post again before its origin completes, so a
// bit does for that. Their sequentially consistent updates pair with the acquires here.
#include "osc/fast.h"

#include "core/wait.h"
#include "osc/epoch.h"
#include "osc/pt2pt/pt2pt.h"

static int window_rank(const fs_win *win, const fs_group *group, int member) {
    return fs_group_rank_of(win->comm->group, fs_group_world_rank(group, member));
}

static fs_osc_peer *member_of(fs_win *win, const fs_group *group, int member) {
    return fs_osc_peer_at(win, window_rank(win, group, member));
}

static int check_members(const fs_win *win, const fs_group *group) {
    for (int member = 0; member < group->size; member++)
        if (window_rank(win, group, member) == MPI_UNDEFINED)
            return fs_error(MPI_ERR_GROUP, "member %d of the group is not in the window", member);
    return MPI_SUCCESS;
}

// Where the posts of the rank in seat `poster` show in `seat`; NULL if they come by message.
static _Atomic uint64_t *post_word(const fs_win *win, struct fs_osc_seat *seat,
                                   const struct fs_osc_seat *poster, uint64_t *bit) {
    if (!seat || !poster) return NULL;
    size_t index = (size_t)(poster - win->table->seats);
    *bit = (uint64_t)1 << index % 64;
    return index / 64 < FS_OSC_POST_WORDS ? &seat->posts[index / 64] : NULL;
}

static void notify_post(const fs_osc_peer *origin) {
    uint64_t bit;
    _Atomic uint64_t *word = post_word(origin->win, origin->seat, origin->win->seat, &bit);
    if (word && origin->is_local) {
        atomic_fetch_xor(word, bit);
        fs_node_ring(origin->owner);
    } else {
        fs_osc_pt2pt_tell(&origin->links[FS_LINK_MESSAGES], FS_WIRE_POST, 0);
    }
}

static bool has_posted(const fs_osc_peer *target) {
    uint64_t bit;
    _Atomic uint64_t *word = post_word(target->win, target->win->seat, target->seat, &bit);
    return target->posts > 0 ||
           (word && !(atomic_load_explicit(word, memory_order_acquire) & bit) == target->post_bit);
}

int fs_win_post(fs_win *win, fs_group *origins, int assertions) {
    FS_TRY(fs_check_assertions(assertions, MPI_MODE_NOCHECK | MPI_MODE_NOSTORE | MPI_MODE_NOPUT));
    FS_TRY(check_members(win, origins));
    if (win->posted) return fs_error(MPI_ERR_RMA_SYNC, "the window is already posted");
    FS_TRY(fs_win_leave_fence(win));
    win->posted = true;
    win->completions_due += origins->size;
    for (int member = 0; member < origins->size && !(assertions & MPI_MODE_NOCHECK); member++)
        notify_post(member_of(win, origins, member));
    // The origins must hear of it even if this rank now computes.
    for (int member = 0; member < origins->size; member++)
        FS_WAIT_UNTIL(!fs_mtl_is_backed_up(fs_group_world_rank(origins, member)));
    return MPI_SUCCESS;
}

// Does not wait: each target's post is awaited when the target is first used.
int fs_win_start(fs_win *win, fs_group *targets, int assertions) {
    FS_TRY(fs_check_assertions(assertions, MPI_MODE_NOCHECK));
    FS_TRY(check_members(win, targets));
    FS_TRY(fs_win_begin_access(win, false));
    win->started = fs_group_retain(targets);
    for (int member = 0; member < targets->size; member++) {
        fs_osc_peer *peer = member_of(win, targets, member);
        peer->is_started = true;
        peer->needs_post = !(assertions & MPI_MODE_NOCHECK);
    }
    return MPI_SUCCESS;
}

void fs_osc_peer_await_post(fs_osc_peer *peer) {
    if (!peer->needs_post) return;
    FS_WAIT_UNTIL(has_posted(peer));
    if (peer->posts > 0)
        peer->posts--;
    else
        peer->post_bit = !peer->post_bit;
    peer->needs_post = false;
}

// A message follows our requests, so those need no answer first; other routes must be done.
static void notify_completion(fs_osc_peer *peer) {
    fs_osc_peer_await_post(peer); // or an earlier epoch of the target's would count the notice
    fs_osc_link_drain(peer, FS_LINK_NODE);
    fs_osc_link_drain(peer, FS_LINK_NETWORK);
    if (peer->is_local) {
        atomic_fetch_add(&peer->seat->completions, 1);
        fs_node_ring(peer->owner);
    } else {
        fs_osc_pt2pt_tell(&peer->links[FS_LINK_MESSAGES], FS_WIRE_COMPLETE, 0);
    }
    peer->is_started = false;
}

int fs_win_complete(fs_win *win) {
    fs_group *targets = win->started;
    if (!targets) return fs_error(MPI_ERR_RMA_SYNC, "MPI_Win_start has not been called");
    int status = fs_win_drain(win, FS_COMPLETE_LOCALLY);
    fs_win_close_peers(win);
    // Those that have posted go first, so that a late target holds up no other.
    for (int member = 0; member < targets->size; member++) {
        fs_osc_peer *peer = member_of(win, targets, member);
        if (!peer->needs_post || has_posted(peer)) notify_completion(peer);
    }
    for (int member = 0; member < targets->size; member++) {
        fs_osc_peer *peer = member_of(win, targets, member);
        if (peer->is_started) notify_completion(peer);
        FS_WAIT_UNTIL(!fs_mtl_is_backed_up(fs_group_world_rank(targets, member)));
    }
    win->started = NULL;
    fs_group_release(targets);
    return status;
}

static int check_posted(const fs_win *win) {
    return win->posted ? MPI_SUCCESS
                       : fs_error(MPI_ERR_RMA_SYNC, "MPI_Win_post has not been called");
}

static bool all_completed(const fs_win *win) {
    return (int64_t)atomic_load_explicit(&win->seat->completions, memory_order_acquire) >=
           win->completions_due;
}

int fs_win_wait(fs_win *win) {
    FS_TRY(check_posted(win));
    FS_WAIT_UNTIL(all_completed(win));
    win->posted = false;
    return MPI_SUCCESS;
}

int fs_win_test(fs_win *win, bool *finished) {
    FS_TRY(check_posted(win));
    if (!all_completed(win)) fs_wait_poll_politely();
    win->posted = !all_completed(win);
    *finished = !win->posted;
    return MPI_SUCCESS;
}

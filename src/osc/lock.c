// Passive-target epochs. Each rank has a reader/writer lock word, which CPUs work on one node, the
// NIC works where the component has atomics, and the target works for a request otherwise.
//
// On one node MPI_Win_lock_all enters a global word. Across nodes such a word would be a hot spot
// and a second round trip for every exclusive lock, so there it locks each target on first use.
#include "osc/fast.h"

#include "core/wait.h"
#include "osc/epoch.h"
#include "osc/global.h"
#include "osc/pt2pt/pt2pt.h"

// A lock that was requested by message, and may not be granted yet.
static fs_osc_peer *unconfirmed;

static bool has_global_word(const fs_win *win) { return win->component == &fs_osc_sm; }

static bool locks_by_message(const fs_osc_peer *peer) {
    return !peer->lock_word && !peer->win->component->atomic;
}

static bool is_clear_of_lock_all(const fs_win *win, bool writer) {
    return !writer || !has_global_word(win) || fs_global_admits_writer(win->table);
}

typedef struct {
    fs_lockword word;
    bool writer;
    uint64_t wanted_ns;
} attempt;

// Asking first keeps a writer that waits for MPI_Win_lock_all out of the way of its target's
// readers.
static bool try_both(attempt *next) {
    const fs_win *win = next->word.peer->win;
    if (!is_clear_of_lock_all(win, next->writer) ||
        !fs_lockword_try(&next->word, next->writer, &next->wanted_ns))
        return false;
    if (is_clear_of_lock_all(win, next->writer)) return true;
    fs_lockword_leave(&next->word, true);
    return false;
}

// An attempt through the NIC waits itself, so it cannot be a wait's condition.
static void acquire_by_nic(attempt *next) {
    while (!try_both(next)) {
        uint64_t now = fs_now_ns(), resume = now + FS_MIN((now - next->wanted_ns) / 4, 1000000);
        FS_POLL_UNTIL(fs_now_ns() >= resume);
    }
}

static FS_NOINLINE int acquire_slowly(fs_osc_peer *peer, bool exclusive) {
    if (locks_by_message(peer)) {
        fs_osc_pt2pt_lock(&peer->links[FS_LINK_MESSAGES], exclusive);
        fs_osc_peer_mark_dirty(peer);
        return MPI_SUCCESS;
    }
    attempt next = {{peer->lock_word, peer}, .writer = exclusive};
    if (peer->lock_word) {
        FS_POLL_UNTIL(try_both(&next));
    } else {
        FS_TRY(fs_osc_peer_describe(peer));
        acquire_by_nic(&next);
    }
    return MPI_SUCCESS;
}

FS_ALWAYS_INLINE bool acquire_if_free(fs_osc_peer *peer, bool exclusive) {
    if (!peer->lock_word) return false;
    if (!exclusive) return fs_lockword_enter_among(peer->lock_word, FS_READER, FS_READERS);
    if (!fs_lockword_enter_among(peer->lock_word, FS_WRITER, 0)) return false;
    if (is_clear_of_lock_all(peer->win, true)) return true;
    atomic_fetch_sub(peer->lock_word, FS_WRITER);
    return false;
}

FS_ALWAYS_INLINE int acquire(fs_osc_peer *peer, bool exclusive) {
    if (FS_UNLIKELY(!acquire_if_free(peer, exclusive))) FS_TRY(acquire_slowly(peer, exclusive));
    peer->hold = exclusive ? FS_HOLD_EXCLUSIVE : FS_HOLD_SHARED;
    return MPI_SUCCESS;
}

static void request_unlock(fs_osc_peer *peer, bool exclusive) {
    fs_osc_pt2pt_unlock(&peer->links[FS_LINK_MESSAGES], exclusive);
    fs_osc_peer_mark_dirty(peer);
}

// Before a drain: the unlock travels behind the operations, if there are any, and shares their
// round trip. But a reply that is streamed from the window must leave before the lock does.
static void release_in_line(fs_osc_peer *peer) {
    if (!peer->is_dirty || peer->hold == FS_HOLD_NONE || !locks_by_message(peer) ||
        fs_osc_pt2pt_is_streaming(&peer->links[FS_LINK_MESSAGES]))
        return;
    request_unlock(peer, peer->hold == FS_HOLD_EXCLUSIVE);
    peer->hold = FS_HOLD_NONE;
}

static FS_NOINLINE void release_remotely(fs_osc_peer *peer, bool exclusive) {
    if (locks_by_message(peer)) {
        request_unlock(peer, exclusive);
        fs_mtl_push(peer->links[FS_LINK_MESSAGES].peer);
    } else {
        fs_osc_fence(); // our stores to mapped memory go before the NIC's release
        fs_lockword_leave(&(fs_lockword){.peer = peer}, exclusive);
    }
}

// Does not wait for a remote release to complete.
FS_ALWAYS_INLINE void release(fs_osc_peer *peer) {
    if (peer->hold == FS_HOLD_NONE) return;
    bool exclusive = peer->hold == FS_HOLD_EXCLUSIVE;
    peer->hold = FS_HOLD_NONE;
    if (!peer->lock_word) {
        release_remotely(peer, exclusive);
        return;
    }
    atomic_fetch_sub(peer->lock_word, exclusive ? FS_WRITER : FS_READER);
    fs_osc_thread.has_stored = false; // that was a full fence
}

// Users avoid deadlock by locking in a fixed order, so a lock is granted before the next is asked.
static void confirm_earlier_lock(void) {
    fs_osc_peer *peer = unconfirmed;
    if (!peer) return;
    unconfirmed = NULL;
    fs_osc_link_drain(peer, FS_LINK_MESSAGES);
}

void fs_osc_peer_forget_lock(const fs_osc_peer *peer) {
    if (unconfirmed == peer) unconfirmed = NULL;
}

FS_ALWAYS_INLINE void set_locked(fs_osc_peer *peer, bool is_locked) {
    peer->is_locked = is_locked;
    is_locked ? peer->win->locked_peers++ : peer->win->locked_peers--;
}

static FS_NOINLINE int lock_slowly(fs_win *win, int rank, bool exclusive, int assertions) {
    FS_TRY(fs_check_assertions(assertions, MPI_MODE_NOCHECK));
    fs_osc_peer *peer = fs_osc_peer_at(win, rank);
    if (peer->is_locked)
        return fs_error(MPI_ERR_RMA_SYNC, "target rank %d is already locked", rank);
    FS_TRY(fs_win_begin_access(win, true));
    set_locked(peer, true); // before any wait, against other threads
    int status = fs_osc_peer_learn(peer);
    if (status == MPI_SUCCESS && !(assertions & MPI_MODE_NOCHECK)) {
        confirm_earlier_lock();
        status = acquire(peer, exclusive);
        if (locks_by_message(peer)) unconfirmed = peer;
    }
    if (status != MPI_SUCCESS) {
        set_locked(peer, false);
        return status;
    }
    if (fs_osc_is_watching() && peer->lock_word && peer->hold == FS_HOLD_EXCLUSIVE)
        fs_osc_sign_lock(peer->seat, win->rank);
    fs_osc_peer_publish(peer);
    return MPI_SUCCESS;
}

// Whether a lock has nothing to refuse, learn, wait for or record, should it find the word free.
FS_ALWAYS_INLINE bool is_plain_lock(const fs_win *win, const fs_osc_peer *peer) {
    return peer && peer->is_known && !peer->is_locked && win->fence == FS_FENCE_NONE &&
           !fs_win_access_epoch(win, false) && !unconfirmed && !fs_osc_is_watching();
}

int fs_win_lock(fs_win *win, int rank, bool exclusive, int assertions) {
    fs_osc_peer *peer = win->targets[rank].peer;
    if (FS_UNLIKELY(assertions || !is_plain_lock(win, peer) || !acquire_if_free(peer, exclusive)))
        return lock_slowly(win, rank, exclusive, assertions);
    peer->hold = exclusive ? FS_HOLD_EXCLUSIVE : FS_HOLD_SHARED;
    set_locked(peer, true);
    fs_osc_peer_publish(peer);
    return MPI_SUCCESS;
}

static FS_NOINLINE int complete_and_unlock(fs_osc_peer *peer) {
    fs_osc_peer_forget_lock(peer);
    release_in_line(peer);
    int status = fs_osc_peer_drain(peer, FS_COMPLETE_REMOTELY);
    release(peer);
    fs_osc_fence();
    set_locked(peer, false);
    return status;
}

int fs_win_unlock(fs_win *win, int rank) {
    fs_osc_peer *peer = win->targets[rank].peer;
    if (FS_UNLIKELY(!peer || !peer->is_locked))
        return fs_error(MPI_ERR_RMA_SYNC, "target rank %d was not locked by MPI_Win_lock", rank);
    fs_osc_peer_close(peer);
    if (FS_UNLIKELY(peer->is_dirty || !peer->lock_word || peer->hold == FS_HOLD_NONE))
        return complete_and_unlock(peer);
    set_locked(peer, false);
    release(peer);
    return MPI_SUCCESS;
}

int fs_osc_peer_join_lock_all(fs_osc_peer *peer) {
    const fs_win *win = peer->win;
    return win->lock_all_checks && !has_global_word(win) ? acquire(peer, false) : MPI_SUCCESS;
}

// A short epoch would spend most of its time on the slow path of each target's first operation.
// Under the global word, opening a peer locks nothing, so the last epoch's few are opened at once.
static void reopen_habitual_peers(fs_win *win) {
    if (win->habitual_count > FS_OSC_HABITUAL_PEERS) return;
    for (size_t i = 0; i < win->habitual_count; i++) {
        if (win->habitual[i]->is_open) continue; // by another thread, while this one waited
        LIST_INSERT_HEAD(&win->open, win->habitual[i], in_open);
        fs_osc_peer_publish(win->habitual[i]);
    }
}

int fs_win_lock_all(fs_win *win, int assertions) {
    FS_TRY(fs_check_assertions(assertions, MPI_MODE_NOCHECK));
    FS_TRY(fs_win_begin_access(win, false));
    win->locked_all = true;
    win->lock_all_checks = !(assertions & MPI_MODE_NOCHECK);
    if (win->lock_all_checks) confirm_earlier_lock();
    if (has_global_word(win)) {
        uint64_t wanted_ns = 0;
        if (win->lock_all_checks) FS_POLL_UNTIL(fs_global_try(win, &wanted_ns));
        reopen_habitual_peers(win);
        return MPI_SUCCESS;
    }
    if (!win->lock_all_checks) return MPI_SUCCESS;
    // The user may now load and store this rank's own memory, which no call would announce.
    int status = fs_osc_peer_open(fs_osc_peer_at(win, win->rank));
    win->locked_all = status == MPI_SUCCESS;
    return status;
}

int fs_win_unlock_all(fs_win *win) {
    if (!win->locked_all) return fs_error(MPI_ERR_RMA_SYNC, "MPI_Win_lock_all has not been called");
    fs_osc_peer *peer;
    LIST_FOREACH (peer, &win->open, in_open) release_in_line(peer);
    int status = fs_win_drain(win, FS_COMPLETE_REMOTELY);
    for (win->habitual_count = 0; (peer = LIST_FIRST(&win->open)); win->habitual_count++) {
        if (win->habitual_count < FS_OSC_HABITUAL_PEERS) win->habitual[win->habitual_count] = peer;
        LIST_REMOVE(peer, in_open);
        fs_osc_peer_close(peer);
        release(peer);
    }
    if (win->lock_all_checks && has_global_word(win)) fs_global_leave(win);
    win->locked_all = false;
    return status;
}

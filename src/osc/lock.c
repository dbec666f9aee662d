// Passive-target epochs. Each rank has a reader/writer lock word, which CPUs work on one node, the
// NIC works where the component has atomics, and the target works for a request otherwise.
//
// MPI_Win_lock_all is O(1). On one node it enters a global word as a reader, which from its first
// use on every exclusive lock also enters as a writer. Across nodes such a word would be a hot spot
// and a second round trip for every exclusive lock, so there it locks each target on first use.
#include "osc/fast.h"

#include "core/progress.h"
#include "osc/lockword.h"
#include "osc/pt2pt/pt2pt.h"

// A lock that was requested by message, and may not be granted yet.
static fs_osc_peer *unconfirmed;

static bool has_global_word(const fs_win *win) { return win->component == &fs_osc_sm; }

static fs_lockword global_word(fs_win *win) {
    return (fs_lockword){&win->table->global_lock, .writers_share = true};
}

static bool locks_by_message(const fs_osc_peer *peer) {
    return !peer->lock_word && !peer->win->component->atomic;
}

// A writer that has passed the global word by asks this after entering its target's word, and the
// first MPI_Win_lock_all looks at every word after changing the answer. All four accesses are
// sequentially consistent, so one of the two sees the other.
static bool needs_global_word(const fs_win *win) {
    return has_global_word(win) && atomic_load(&win->table->global_state) != FS_GLOBAL_UNUSED;
}

static void bring_global_word_into_force(fs_win *win) {
    fs_osc_table *table = win->table;
    if (atomic_load(&table->global_state) == FS_GLOBAL_IN_FORCE) return;
    atomic_fetch_or(&table->global_state, FS_GLOBAL_ANNOUNCED);
    for (int rank = 0; rank < win->size; rank++)
        FS_POLL_UNTIL(atomic_load(&table->global_state) == FS_GLOBAL_IN_FORCE ||
                      !(atomic_load(&table->seats[rank].lock) & FS_WRITERS));
    atomic_store(&table->global_state, FS_GLOBAL_IN_FORCE);
}

typedef struct {
    fs_lockword word;
    bool writer;
    uint64_t wanted_ns, global_wanted_ns;
} attempt;

// A writer that waits for its target must not keep MPI_Win_lock_all out meanwhile.
static bool try_both(attempt *next) {
    fs_osc_peer *peer = next->word.peer;
    fs_lockword global = global_word(peer->win);
    peer->holds_global = next->writer && needs_global_word(peer->win);
    if (peer->holds_global && !fs_lockword_try(&global, true, &next->global_wanted_ns))
        return false;
    if (fs_lockword_try(&next->word, next->writer, &next->wanted_ns)) {
        if (!next->writer || peer->holds_global || !needs_global_word(peer->win)) return true;
        fs_lockword_leave(&next->word, true);
    }
    if (peer->holds_global) fs_lockword_leave(&global, true);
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
    peer->holds_global = needs_global_word(peer->win);
    if (!peer->holds_global ||
        fs_lockword_enter_among(&peer->win->table->global_lock, FS_WRITER, FS_WRITERS))
        return true;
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
    if (exclusive && peer->holds_global)
        atomic_fetch_sub(&peer->win->table->global_lock, FS_WRITER);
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

int fs_win_lock(fs_win *win, int rank, bool exclusive, int assertions) {
    FS_TRY(fs_check_assertions(assertions, MPI_MODE_NOCHECK));
    fs_osc_peer *peer = fs_osc_peer_at(win, rank);
    if (peer->is_locked)
        return fs_error(MPI_ERR_RMA_SYNC, "target rank %d is already locked", rank);
    FS_TRY(fs_win_begin_access(win, true));
    peer->is_locked = true; // claimed before any wait, against other threads
    win->locked_peers++;
    int status = peer->is_known ? MPI_SUCCESS : fs_osc_peer_learn(peer);
    if (status == MPI_SUCCESS && !(assertions & MPI_MODE_NOCHECK)) {
        confirm_earlier_lock();
        status = acquire(peer, exclusive);
        if (locks_by_message(peer)) unconfirmed = peer;
    }
    if (status == MPI_SUCCESS) {
        fs_osc_peer_publish(peer);
    } else {
        peer->is_locked = false;
        win->locked_peers--;
    }
    return status;
}

int fs_win_unlock(fs_win *win, int rank) {
    fs_osc_peer *peer = fs_osc_peer_at(win, rank);
    if (!peer->is_locked)
        return fs_error(MPI_ERR_RMA_SYNC, "target rank %d was not locked by MPI_Win_lock", rank);
    fs_osc_peer_close(peer);
    fs_osc_peer_forget_lock(peer);
    release_in_line(peer);
    int status = peer->is_dirty ? fs_osc_peer_drain(peer, FS_COMPLETE_REMOTELY) : MPI_SUCCESS;
    release(peer);
    fs_osc_fence();
    peer->is_locked = false;
    win->locked_peers--;
    return status;
}

int fs_osc_peer_join_lock_all(fs_osc_peer *peer) {
    const fs_win *win = peer->win;
    return win->lock_all_checks && !has_global_word(win) ? acquire(peer, false) : MPI_SUCCESS;
}

int fs_win_lock_all(fs_win *win, int assertions) {
    FS_TRY(fs_check_assertions(assertions, MPI_MODE_NOCHECK));
    FS_TRY(fs_win_begin_access(win, false));
    win->locked_all = true;
    win->lock_all_checks = !(assertions & MPI_MODE_NOCHECK);
    if (!win->lock_all_checks) return MPI_SUCCESS;
    confirm_earlier_lock();
    if (has_global_word(win)) {
        fs_lockword global = global_word(win);
        uint64_t wanted_ns = 0;
        bring_global_word_into_force(win);
        FS_POLL_UNTIL(fs_lockword_try(&global, false, &wanted_ns));
        return MPI_SUCCESS;
    }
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
    while ((peer = LIST_FIRST(&win->open))) {
        fs_osc_peer_close(peer);
        release(peer);
    }
    if (win->lock_all_checks && has_global_word(win)) {
        fs_lockword global = global_word(win);
        fs_lockword_leave(&global, false);
    }
    win->locked_all = false;
    return status;
}

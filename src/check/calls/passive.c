// Locks, flushes, and the other calls of passive-target epochs.
#include "check/calls/epochs.h"

#include "check/calls/completion.h"
#include "check/order/deposits.h"
#include "check/order/letters.h"
#include "check/order/thread.h"

// ---- Locks

static fs_deposit_place place_of(fs_access_form lock) {
    return (fs_deposit_place){lock.kind == FS_ACCESS_EXCLUSIVE_LOCK ? FS_ON_EXCLUSIVE_LOCK
                                                                    : FS_ON_SHARED_LOCK};
}

// The engine may return before a lock is granted, and the earlier holders' clocks are there only
// then. What they knew also comes before other threads' operations under the lock.
static int follow_earlier_holders(fs_checked_target *target, fs_deposit_place lock) {
    fs_osc_peer *peer = fs_peer_at(target->window->win, target->rank);
    FS_TRY(fs_peer_admit(peer));
    FS_TRY(fs_peer_flush(peer, FS_COMPLETE_REMOTELY));
    fs_clock earlier = {0};
    fs_collect(target, &lock, 1, &earlier);
    fs_clock_join(&target->ordered, &earlier);
    fs_thread_acquire(&earlier);
    fs_clock_clear(&earlier);
    return MPI_SUCCESS;
}

static int enter_lock(fs_checked_target *target, const fs_site *site, fs_access_form form) {
    if (!form.is_unchecked) FS_TRY(follow_earlier_holders(target, place_of(form)));
    const fs_thread *thread = fs_thread_now();
    if (target->lock_site) return MPI_SUCCESS; // another thread has joined MPI_Win_lock_all
    target->lock_site = site;
    target->lock_form = form;
    fs_clock_assign(&target->lock_began, &thread->clock);
    LIST_INSERT_HEAD(&target->window->locked, target, in_locked);
    return MPI_SUCCESS;
}

// The operations are complete, and the engine still holds the lock.
static void leave_lock(fs_checked_target *target) {
    fs_access epoch = {fs_thread_stamp(fs_thread_now()), target->lock_site,
                       target->window->win->name, target->lock_form};
    fs_record_lock(&(fs_timed_access){epoch, &target->lock_began}, target);
    fs_target_end_epoch(target);
    fs_thread_mark_synchronised(target->window);
    target->lock_site = NULL;
    LIST_REMOVE(target, in_locked);
    if (epoch.form.is_unchecked) return;
    fs_clock known = fs_thread_release(target->job_rank);
    fs_deposit(target, place_of(epoch.form), &known);
    fs_clock_clear(&known);
}

int fs_checked_lock(fs_win *win, int rank, bool is_exclusive, int assertions) {
    FS_TRY(fs_win_lock(win, rank, is_exclusive, assertions));
    fs_access_form form = {is_exclusive ? FS_ACCESS_EXCLUSIVE_LOCK : FS_ACCESS_SHARED_LOCK,
                           .is_unchecked = assertions & MPI_MODE_NOCHECK};
    return enter_lock(fs_checked_target_at(fs_checked_window_of(win), rank),
                      fs_site_of_call("MPI_Win_lock"), form);
}

static int flush_target(fs_checked_target *target, fs_completion_kind kind) {
    fs_target_return_buffers(target);
    int status = fs_peer_flush(fs_peer_at(target->window->win, target->rank), kind);
    fs_target_complete(target, kind);
    return status;
}

int fs_checked_unlock(fs_win *win, int rank) {
    fs_checked_target *target = fs_checked_target_at(fs_checked_window_of(win), rank);
    if (!target->lock_site || win->sync.locked_all) return fs_win_unlock(win, rank);
    int status = flush_target(target, FS_COMPLETE_REMOTELY);
    leave_lock(target);
    return fs_first_failure(status, fs_win_unlock(win, rank));
}

// ---- MPI_Win_lock_all, which counts for a target only once that is used

int fs_check_join_lock_all(fs_checked_target *target) {
    const fs_checked_window *window = target->window;
    if (!window->lock_all_site || target->lock_site) return MPI_SUCCESS;
    return enter_lock(
        target, window->lock_all_site,
        (fs_access_form){FS_ACCESS_SHARED_LOCK, .is_unchecked = window->lock_all_is_unchecked});
}

int fs_checked_lock_all(fs_win *win, int assertions) {
    fs_checked_window *window = fs_checked_window_of(win);
    FS_TRY(fs_win_lock_all(win, assertions));
    window->lock_all_site = fs_site_of_call("MPI_Win_lock_all");
    window->lock_all_is_unchecked = assertions & MPI_MODE_NOCHECK;
    // The program can use these without a call.
    FS_TRY(fs_check_join_lock_all(fs_checked_target_at(window, win->rank)));
    fs_osc_peer *peer;
    SLIST_FOREACH (peer, &win->sync.queried, sync.in_queried)
        FS_TRY(fs_check_join_lock_all(fs_checked_target_at(window, peer->rank)));
    return MPI_SUCCESS;
}

int fs_checked_flush_all(fs_win *win, fs_completion_kind kind) {
    fs_checked_window *window = fs_checked_window_of(win);
    fs_window_return_buffers(window);
    int status = fs_win_flush_all(win, kind);
    fs_window_complete(window, kind);
    return status;
}

int fs_checked_unlock_all(fs_win *win) {
    fs_checked_window *window = fs_checked_window_of(win);
    if (!window->lock_all_site) return fs_win_unlock_all(win);
    int status = fs_checked_flush_all(win, FS_COMPLETE_REMOTELY);
    while (!LIST_EMPTY(&window->locked)) leave_lock(LIST_FIRST(&window->locked));
    window->lock_all_site = NULL;
    return fs_first_failure(status, fs_win_unlock_all(win));
}

// ---- Watching one's own window

static void begin_polling(const fs_win *win) {
    fs_thread *thread = fs_thread_of_caller();
    if (thread->polled_window && thread->polled_window != win->name) fs_thread_now();
    thread->polled_window = win->name;
    fs_checked_window_of(win)->has_flags = true;
}

// Programs flush their own rank, with nothing to complete, to make progress while they watch a
// flag.
int fs_checked_flush(fs_osc_peer *peer, fs_completion_kind kind) {
    fs_checked_target *target = fs_checked_target_at(fs_checked_window_of(peer->win), peer->rank);
    if (peer->rank == peer->win->rank && !target->shared_ends[FS_COMPLETE_LOCALLY])
        begin_polling(peer->win);
    return flush_target(target, kind);
}

void fs_check_sync(fs_win *win) {
    begin_polling(win);
    fs_clock known = fs_thread_release(-1);
    fs_clock_join(&fs_checked_window_of(win)->everywhere, &known);
    fs_clock_join(&fs_checked_window_of(win)->synchronised, &known);
    fs_clock_clear(&known);
    begin_polling(win);
}

// ---- Order and notices

void fs_check_order(fs_osc_peer *peer) {
    fs_order_ends(fs_checked_target_at(fs_checked_window_of(peer->win), peer->rank));
}

void fs_check_notices_taken(fs_win *win, unsigned counter, uint64_t count) {
    for (; count > 0; count--) {
        fs_letter notice = fs_letter_take(fs_checked_window_of(win), FS_MAIL_NOTICE, (int)counter);
        fs_thread_acquire(&notice.clock);
        fs_clock_clear(&notice.clock);
    }
}

#include "check/check.h"

#include "boot/boot.h"
#include "check/calls/collective.h"
#include "check/calls/completion.h"
#include "check/calls/messages.h"
#include "check/deadlock/watch.h"
#include "check/findings/finding.h"
#include "check/findings/suppress.h"
#include "check/memory/history.h"
#include "check/order/deposits.h"
#include "check/order/letters.h"
#include "check/order/meeting.h"
#include "check/order/tap.h"
#include "check/order/thread.h"
#include "comm/coll.h"
#include "core/agent.h"
#include "core/log.h"
#include "osc/monitor/watch.h"
#include "osc/window/region.h"

bool fs_check_is_on;
static fs_tap *tap;
static bool expects_threads;

// ---- Windows

void fs_check_synchronised(fs_comm *comm) {
    fs_check_barrier(comm, fs_site_of_call(fs_osc_watched_call()), 0);
}

static void add_alias(fs_checked_window *window, fs_osc_peer *peer) {
    const fs_region *whole = &peer->memory.whole;
    if (peer->rank != window->win->rank && whole->extent.bytes > 0 &&
        fs_span_holds(whole->mapped, fs_region_span(whole)))
        fs_alias_add((fs_alias){
            fs_span_of((const void *)(whole->extent.address + whole->shift), whole->extent.bytes),
            fs_checked_target_at(window, peer->rank)});
}

void fs_check_queried(fs_win *win, int rank) {
    fs_osc_peer *peer;
    if (fs_win_find_segment(win, rank, &peer) == MPI_SUCCESS)
        add_alias(fs_checked_window_of(win), peer);
}

// The parts of a shared window are adjacent, so a program can reach them without asking where.
void fs_check_window_created(fs_win *win) {
    fs_thread_mark_synchronised(fs_checked_window_create(win));
    fs_watch(fs_span_of(win->base, win->bytes));
    for (int rank = 0; win->flavor == MPI_WIN_FLAVOR_SHARED && rank < win->size; rank++)
        fs_check_queried(win, rank);
    fs_check_synchronised(win->comm);
}

void fs_check_attached(const void *base, size_t bytes) { fs_watch(fs_span_of(base, bytes)); }

int fs_checked_quiesce(fs_win *win) {
    fs_checked_window *window = fs_checked_window_of(win);
    fs_window_return_buffers(window);
    FS_TRY(fs_win_quiesce(win));
    fs_window_complete(window, FS_COMPLETE_REMOTELY);
    fs_check_synchronised(win->comm);
    return MPI_SUCCESS;
}

void fs_check_memory_freed(const void *base, size_t bytes) {
    if (fs_is_watched(fs_span_of(base, bytes)))
        fs_thread_free_memory(fs_site_of_call(fs_osc_watched_call()), fs_span_of(base, bytes));
}

static void forget_window(fs_checked_window *window) {
    fs_window_end_epoch(window);
    fs_aliases_drop(window);
    fs_letters_discard(window);
    fs_history_erase(fs_span_of(&window->lock, sizeof window->lock));
    fs_checked_window_destroy(window);
}

void fs_check_window_freed(fs_win *win) {
    if (win->flavor == MPI_WIN_FLAVOR_ALLOCATE || win->flavor == MPI_WIN_FLAVOR_SHARED)
        fs_check_memory_freed(win->base, win->bytes);
    forget_window(fs_checked_window_of(win));
}

// ---- Starting and ending

// Threads that take turns at MPI are ordered, by means that the hooks may not see. So they are told
// apart only if that can matter.
static void connect_if_needed(void) {
    if (fs_check_is_on && tap && tap->is_in_front && (tap->is_instrumented || expects_threads))
        fs_tap_connect(tap);
}

void fs_check_expect_threads(void) {
    expects_threads = true;
    connect_if_needed();
    fs_deadlock_expect_threads();
}

static bool is_wanted(void) {
    return fs_setting_is_given(FS_SETTING_CHECK) ? fs_setting_enabled(FS_SETTING_CHECK)
                                                 : tap && tap->is_instrumented;
}

int fs_check_prepare(void) {
    tap = fs_tap_find();
    if (!is_wanted()) {
        fs_notes_refuse();
        return MPI_SUCCESS;
    }
    if (fs_job.size > 1 << FS_STAMP_RANK_BITS)
        return fs_error(MPI_ERR_OTHER, "the checker takes at most %d ranks",
                        1 << FS_STAMP_RANK_BITS);
    FS_TRY(fs_suppressions_load(fs_setting_text(FS_SETTING_CHECK_SUPPRESS)));
    fs_notes_open();
    fs_sites_open();
    fs_findings_open();
    fs_records_open(tap ? &tap->filter : NULL);
    fs_deposits_open();
    fs_letters_open();
    fs_meetings_open();
    fs_check_messages_open();
    fs_deadlock_open();
    return MPI_SUCCESS;
}

// Holding the counters shuts the fast paths, so that every call comes by.
int fs_check_begin(void) {
    if (!is_wanted()) return MPI_SUCCESS;
    FS_TRY(fs_agent_need());
    fs_osc_hold_counting();
    fs_check_is_on = true;
    fs_notes_greet_next_rank();
    connect_if_needed();
    if (tap && tap->is_instrumented && !tap->is_in_front && fs_job.rank == 0)
        fs_log("warning", "loads and stores are not checked, since the program's calls of pthreads "
                          "cannot be seen; run it with mpiexec --check");
    return MPI_SUCCESS;
}

// The peers may be past answering, so its patience is limited.
void fs_check_before_abort(void) {
    const uint64_t patience_ns = 10000000000;
    fs_engine_enter();
    fs_thread_now();
    fs_findings_await(fs_now_ns() + patience_ns);
    fs_engine_leave();
}

// The first receipts bring the last accesses home, and the second the findings about them.
static int settle(void) {
    fs_thread_now();
    fs_tap_inspect();
    for (int round = 0; round < 2; round++) {
        fs_notes_confirm(-1);
        FS_TRY(fs_coll_barrier(fs_comm_world()));
        fs_notes_catch_up();
    }
    fs_check_synchronised(fs_comm_world());
    return MPI_SUCCESS;
}

int fs_check_end(void) {
    if (!fs_check_is_on) return MPI_SUCCESS;
    FS_TRY(settle());
    fs_check_is_on = false;
    if (tap) fs_tap_disconnect(tap);
    fs_deadlock_close();
    fs_check_messages_close();
    fs_meetings_close();
    fs_deposits_close();
    while (!LIST_EMPTY(&fs_checked_windows)) forget_window(LIST_FIRST(&fs_checked_windows));
    fs_records_close();
    fs_findings_close();
    fs_notes_close();
    fs_osc_release_counting();
    fs_agent_release();
    return MPI_SUCCESS;
}

// Fences, and post, start, complete and wait.
#include "check/calls/epochs.h"

#include "check/calls/collective.h"
#include "check/calls/completion.h"
#include "check/findings/clash.h"
#include "check/memory/history.h"
#include "check/order/letters.h"
#include "check/order/thread.h"
#include "core/wait.h"

static void check_no_store(fs_checked_window *window, const fs_site *site, int assertions) {
    const fs_win *win = window->win;
    fs_thread_now();
    const fs_site *store =
        assertions & MPI_MODE_NOSTORE
            ? fs_history_find_store(fs_span_of(win->base, win->bytes), &window->synchronised)
            : NULL;
    if (store)
        fs_report_false_assertion(win->name, site, "MPI_MODE_NOSTORE", store,
                                  "has updated the window since its last synchronisation");
    fs_thread_mark_synchronised(window);
}

// ---- Fences

// Peers may begin the next epoch as soon as this rank has come to the meeting.
int fs_checked_fence(fs_win *win, int assertions) {
    fs_checked_window *window = fs_checked_window_of(win);
    const fs_site *site = fs_site_of_call("MPI_Win_fence");
    fs_window_return_buffers(window);
    FS_TRY(fs_win_fence(win, assertions));
    if (window->fenced_operation && assertions & MPI_MODE_NOPRECEDE)
        fs_report_false_assertion(win->name, site, "MPI_MODE_NOPRECEDE", window->fenced_operation,
                                  "is an operation that it completes");
    window->fenced_operation = NULL;
    window->has_flags = false;
    check_no_store(window, site, assertions);
    fs_window_complete(window, FS_COMPLETE_REMOTELY);
    fs_window_end_epoch(window);
    window->fence_epoch =
        window->fence_epoch == FS_EPOCH_ODD_FENCE ? FS_EPOCH_EVEN_FENCE : FS_EPOCH_ODD_FENCE;
    window->no_put[window->fence_epoch] = assertions & MPI_MODE_NOPUT ? site : NULL;
    fs_check_barrier(win->comm, site, assertions & (MPI_MODE_NOPRECEDE | MPI_MODE_NOSUCCEED));
    fs_thread_mark_synchronised(window);
    return MPI_SUCCESS;
}

// ---- Post and start. The engine gets no MPI_MODE_NOCHECK, since it would hang on a false one.

static fs_checked_target *member_of(fs_checked_window *window, const fs_group *group, int member) {
    int job_rank = fs_group_world_rank(group, member);
    return fs_checked_target_at(window, fs_group_rank_of(window->win->comm->group, job_rank));
}

int fs_checked_post(fs_win *win, fs_group *origins, int assertions) {
    fs_checked_window *window = fs_checked_window_of(win);
    FS_TRY(fs_win_post(win, origins, assertions & ~MPI_MODE_NOCHECK));
    fs_letter letter = {.site = fs_site_of_call("MPI_Win_post"),
                        .is_unchecked = assertions & MPI_MODE_NOCHECK};
    check_no_store(window, letter.site, assertions);
    window->posted = fs_group_retain(origins);
    window->no_put[FS_EPOCH_STARTED] = assertions & MPI_MODE_NOPUT ? letter.site : NULL;
    if (letter.is_unchecked) letter.stamp = fs_thread_stamp(fs_thread_now());
    letter.clock = fs_thread_release(-1);
    for (int member = 0; member < origins->size; member++)
        fs_letter_send(member_of(window, origins, member), FS_MAIL_POST, win->rank, &letter);
    fs_clock_clear(&letter.clock);
    return MPI_SUCCESS;
}

int fs_checked_start(fs_win *win, fs_group *targets, int assertions) {
    fs_checked_window *window = fs_checked_window_of(win);
    FS_TRY(fs_win_start(win, targets, assertions & ~MPI_MODE_NOCHECK));
    window->start.site = fs_site_of_call("MPI_Win_start");
    window->start.is_unchecked = assertions & MPI_MODE_NOCHECK;
    fs_clock_assign(&window->start.known, &fs_thread_now()->clock);
    for (int member = 0; member < targets->size; member++)
        member_of(window, targets, member)->awaits_post = true;
    return MPI_SUCCESS;
}

static void check_nocheck(const fs_checked_window *window, const fs_letter *post) {
    const fs_site *start = window->start.site;
    uint64_t name = window->win->name;
    if (post->is_unchecked != window->start.is_unchecked)
        fs_report_false_assertion(name, post->is_unchecked ? post->site : start, "MPI_MODE_NOCHECK",
                                  post->is_unchecked ? start : post->site,
                                  "matches it without that assertion");
    else if (post->is_unchecked && !fs_clock_knows(&window->start.known, post->stamp))
        fs_report_false_assertion(name, start, "MPI_MODE_NOCHECK", post->site,
                                  "may not have been called yet");
}

void fs_check_take_post(fs_checked_target *target) {
    FS_WAIT_UNTIL(!target->awaits_post ||
                  fs_letter_has_come(target->window, FS_MAIL_POST, target->rank));
    if (!target->awaits_post) return;
    target->awaits_post = false;
    fs_letter post = fs_letter_take(target->window, FS_MAIL_POST, target->rank);
    check_nocheck(target->window, &post);
    fs_clock_join(&target->ordered, &post.clock);
    fs_thread_acquire(&post.clock);
    fs_clock_clear(&post.clock);
}

// ---- Complete and wait

// Only the target learns that the operations are complete there.
static void send_completions(fs_checked_window *window, const fs_group *targets) {
    fs_clock known = fs_thread_release(-1);
    fs_letter letter = {0};
    for (int member = 0; member < targets->size; member++) {
        const fs_checked_target *target = member_of(window, targets, member);
        fs_clock_assign(&letter.clock, &known);
        fs_clock_join(&letter.clock, &target->due[FS_COMPLETE_REMOTELY]);
        fs_letter_send(target, FS_MAIL_COMPLETE, window->win->rank, &letter);
    }
    fs_clock_clear(&letter.clock);
    fs_clock_clear(&known);
}

int fs_checked_complete(fs_win *win) {
    if (!win->sync.started) return fs_win_complete(win);
    fs_checked_window *window = fs_checked_window_of(win);
    fs_group *targets = fs_group_retain(win->sync.started);
    fs_window_return_buffers(window);
    int status = fs_win_complete(win);
    for (int member = 0; member < targets->size; member++)
        fs_check_take_post(member_of(window, targets, member));
    fs_window_complete(window, FS_COMPLETE_LOCALLY);
    fs_window_end_epoch(window);
    send_completions(window, targets);
    fs_thread_mark_synchronised(window);
    fs_group_release(targets);
    return status;
}

static void take_completions(fs_checked_window *window) {
    fs_group *origins = window->posted;
    window->posted = NULL;
    for (int member = 0; member < origins->size; member++) {
        fs_letter letter =
            fs_letter_take(window, FS_MAIL_COMPLETE, member_of(window, origins, member)->rank);
        fs_thread_acquire(&letter.clock);
        fs_clock_clear(&letter.clock);
    }
    fs_thread_mark_synchronised(window);
    fs_group_release(origins);
}

int fs_checked_wait(fs_win *win) {
    FS_TRY(fs_win_wait(win));
    take_completions(fs_checked_window_of(win));
    return MPI_SUCCESS;
}

int fs_checked_test(fs_win *win, bool *finished) {
    FS_TRY(fs_win_test(win, finished));
    if (*finished) take_completions(fs_checked_window_of(win));
    return MPI_SUCCESS;
}

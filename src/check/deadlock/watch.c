#include "check/deadlock/watch.h"

#include "check/deadlock/judge.h"
#include "check/order/letters.h"
#include "core/checksum.h"
#include "core/thread.h"
#include "mtl/mtl.h"
#include "osc/monitor/stall.h"
#include "osc/monitor/watch.h"

static bool expects_threads;

static void add_need(fs_wait_state *wait, fs_need need) {
    need.first_rank = wait->rank_count;
    wait->needs = fs_reallocate(wait->needs, wait->need_count + 1, sizeof need);
    wait->needs[wait->need_count++] = need;
}

// To the last need.
static void add_rank(fs_wait_state *wait, int rank) {
    wait->ranks = fs_reallocate(wait->ranks, wait->rank_count + 1, sizeof rank);
    wait->ranks[wait->rank_count++] = rank;
    wait->needs[wait->need_count - 1].rank_count++;
}

static void add_group(fs_wait_state *wait, const fs_group *group) {
    for (int rank = 0; group && rank < group->size; rank++)
        add_rank(wait, fs_group_world_rank(group, rank));
}

// The engine only counts completions, but each comes with a letter.
static void add_origins(fs_wait_state *wait, fs_need need, const fs_awaited *item) {
    fs_checked_window *window = fs_checked_window_named(item->win->name);
    for (int member = 0; window && member < item->origins->size; member++) {
        int origin = fs_group_world_rank(item->origins, member);
        if (fs_letter_has_come(window, FS_MAIL_COMPLETE,
                               fs_group_rank_of(item->win->comm->group, origin)))
            continue;
        add_need(wait, need);
        add_rank(wait, origin);
    }
}

// A peer in a nonblocking collective may be blocked elsewhere, and still pass on what a third rank
// sends.
static void add_item(fs_wait_state *wait, const fs_awaited *item, int alternative) {
    fs_need need = {alternative};
    if (item->kind == FS_AWAIT_LOCK || item->kind == FS_AWAIT_GATE)
        need.lock = (fs_lock_claim){item->win->name,
                                    item->kind == FS_AWAIT_LOCK ? item->peer : FS_EVERY_TARGET,
                                    item->is_exclusive};
    need.wants_only_gate = item->kind == FS_AWAIT_GATE && item->is_exclusive;
    add_need(wait, need);
    if (item->kind == FS_AWAIT_COMPLETE) {
        add_origins(wait, need, item);
    } else if (item->kind == FS_AWAIT_NOTICE) {
        add_group(wait, item->win->comm->group);
    } else if (item->is_nonblocking || (item->kind == FS_AWAIT_MESSAGE && item->peer < 0)) {
        add_group(wait, item->comm ? item->comm->peers : NULL);
        if (item->is_nonblocking && item->comm && item->comm->remote_group)
            add_group(wait, item->comm->group);
    } else if (item->peer >= 0 &&
               (item->kind == FS_AWAIT_MESSAGE || item->kind == FS_AWAIT_MATCH ||
                item->kind == FS_AWAIT_COLLECTIVE || item->kind == FS_AWAIT_POST)) {
        add_rank(wait, item->peer);
    }
}

static void add_held(fs_wait_state *wait, fs_lock_claim lock) {
    wait->held = fs_reallocate(wait->held, wait->held_count + 1, sizeof lock);
    wait->held[wait->held_count++] = lock;
}

static void add_held_locks(fs_wait_state *wait) {
    const fs_checked_window *window;
    const fs_checked_target *target;
    LIST_FOREACH (window, &fs_checked_windows, link) {
        if (window->lock_all_site && !window->lock_all_is_unchecked)
            add_held(wait, (fs_lock_claim){window->win->name, FS_EVERY_TARGET});
        LIST_FOREACH (target, &window->locked, in_locked)
            if (!window->lock_all_site && !target->lock_form.is_unchecked)
                add_held(wait, (fs_lock_claim){window->win->name, target->job_rank,
                                               target->lock_form.kind == FS_ACCESS_EXCLUSIVE_LOCK});
    }
}

static void tell_judge(void) {
    if ((expects_threads && fs_thread_has_company()) || !fs_mtl_has_sent_all()) return;
    fs_awaited_list awaited = fs_osc_list_awaited();
    fs_wait_state wait = {0};
    for (const fs_awaited *item = awaited.items; item < awaited.items + awaited.count; item++)
        add_item(&wait, item, awaited.needs_one_request ? item->request : 0);
    add_held_locks(&wait);
    fs_text cause = {" "};
    fs_osc_add_awaited(&cause, &awaited, NULL);
    uint64_t signature = XXH3_64bits_withSeed(cause.chars, strlen(cause.chars),
                                              fs_osc_watched_calls() << 20 ^ awaited.count);
    if (awaited.count > 0)
        fs_judge_tell(signature, fs_site_of_call(fs_osc_watched_call()), cause.chars + 1, &wait);
    fs_wait_state_clear(&wait);
    fs_awaited_clear(&awaited);
}

void fs_deadlock_expect_threads(void) { expects_threads = true; }

void fs_deadlock_open(void) {
    fs_judge_open();
    fs_osc_on_long_wait = tell_judge;
}

void fs_deadlock_close(void) {
    fs_osc_on_long_wait = NULL;
    fs_judge_close();
}

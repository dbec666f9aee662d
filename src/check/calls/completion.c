#include "check/calls/completion.h"

#include "boot/boot.h"
#include "check/calls/loan.h"
#include "check/findings/finding.h"
#include "check/order/deposits.h"
#include "check/order/thread.h"

#include <stdlib.h>

enum {
    MOST_OWN_TIMELINES = 256, // each lengthens every rank's clock
    LONGEST_RUN = 64,         // of accumulates that are not yet a burst
    MOST_FETCHES = 64,        // that one thread has pending on a target, before they are united
};

// ---- Ends

// Another thread's flush completes the operation too, so what is due is never taken away.
static fs_stamp make_due(fs_checked_target *target, fs_completion_kind kind, fs_stamp end) {
    fs_clock_learn(&target->due[kind], end);
    fs_clock_learn(&target->window->due[kind], end);
    fs_checked_target_mark_used(target);
    return end;
}

fs_stamp fs_shared_end(fs_checked_target *target, fs_completion_kind kind, const fs_clock *known) {
    if (!target->shared_ends[kind])
        target->shared_ends[kind] = make_due(target, kind, fs_new_end(known));
    return target->shared_ends[kind];
}

fs_stamp fs_own_end(fs_checked_target *target, fs_completion_kind kind, const fs_clock *known) {
    fs_stamp end = fs_stamp_take(fs_job.rank, known, MOST_OWN_TIMELINES);
    if (!end) {
        fs_warn_of_forgetting("which of hundreds of incomplete requests and atomics is which");
        end = fs_stamp_follow(target->own_ends[kind]);
    }
    if (!end) end = fs_new_end(known);
    return target->own_ends[kind] = make_due(target, kind, end);
}

fs_stamp fs_notice_end(fs_checked_target *target, fs_completion_kind kind, int counter,
                       const fs_clock *known) {
    fs_stamp *last = &target->notice_ends[counter][kind], end = fs_stamp_follow(*last);
    return *last = end ? make_due(target, kind, end) : fs_own_end(target, kind, known);
}

static void end_burst(fs_checked_target *target) {
    if (target->burst.end) fs_record_burst(target, target->burst.end);
    target->burst.length = target->burst.end = 0;
}

bool fs_joins_burst(fs_checked_target *target, const fs_clock *known) {
    if (!fs_clocks_equal(known, &target->burst.known)) {
        fs_clock_assign(&target->burst.known, known);
        end_burst(target);
    }
    if (target->burst.length++ == LONGEST_RUN) {
        target->burst.end = fs_own_end(target, FS_COMPLETE_REMOTELY, known);
        if (target->burst.end) fs_record_burst(target, target->burst.end);
    }
    return target->burst.end != 0;
}

// No end may be shared with an operation that is issued once it is known.
static void close_shared_ends(fs_checked_target *target, fs_completion_kind kind) {
    target->shared_ends[FS_COMPLETE_LOCALLY] = 0;
    target->shared_ends[kind] = 0;
    if (kind == FS_COMPLETE_REMOTELY) end_burst(target);
}

static void join_due(fs_clock *into, const fs_clock due[2], fs_completion_kind kind) {
    fs_clock_join(into, &due[FS_COMPLETE_LOCALLY]);
    if (kind == FS_COMPLETE_REMOTELY) fs_clock_join(into, &due[kind]);
}

void fs_order_ends(fs_checked_target *target) {
    join_due(&target->ordered, target->due, FS_COMPLETE_REMOTELY);
    close_shared_ends(target, FS_COMPLETE_REMOTELY);
}

// ---- Fetches

// Only the thread that issued one knows that its own flush has come after it.
typedef struct fs_pending_fetch {
    fs_window_range range;
    const void *thread;
    LIST_ENTRY(fs_pending_fetch) link;
} pending_fetch;

static const void *this_thread(void) { return &fs_engine_thread; }

static bool is_same_range(fs_window_range one, fs_window_range other) {
    return one.displacement == other.displacement && one.low == other.low && one.high == other.high;
}

void fs_expect_fetch(fs_checked_target *target, fs_window_range range) {
    size_t own = 0;
    pending_fetch *fetch;
    LIST_FOREACH (fetch, &target->fetches, link) {
        if (fetch->thread != this_thread()) continue;
        if (is_same_range(fetch->range, range) || is_same_range(fetch->range, FS_WHOLE_WINDOW))
            return;
        own++;
    }
    fetch = FS_NEW(pending_fetch);
    *fetch = (pending_fetch){own < MOST_FETCHES ? range : FS_WHOLE_WINDOW, this_thread()};
    LIST_INSERT_HEAD(&target->fetches, fetch, link);
    fs_checked_target_mark_used(target);
}

// Another thread's flush may be what completes the fetch for the thread that uses its result.
static void collect(fs_checked_target *target, const fs_deposit_place *places, size_t count) {
    fs_clock news = {0};
    fs_collect(target, places, count, &news);
    fs_clock_join(&target->due[FS_COMPLETE_LOCALLY], &news);
    fs_clock_join(&target->window->due[FS_COMPLETE_LOCALLY], &news);
    fs_thread_acquire(&news);
    fs_clock_clear(&news);
}

// `thread` is NULL for those of every thread.
static void drop_fetches(fs_checked_target *target, const void *thread) {
    for (pending_fetch *fetch = LIST_FIRST(&target->fetches), *next; fetch; fetch = next) {
        next = LIST_NEXT(fetch, link);
        if (thread && fetch->thread != thread) continue;
        LIST_REMOVE(fetch, link);
        free(fetch);
    }
}

void fs_complete_fetch(fs_checked_target *target, fs_window_range range) {
    collect(target, &(fs_deposit_place){FS_ON_MEMORY, range}, 1);
}

static void complete_fetches(fs_checked_target *target) {
    fs_deposit_place *places = NULL;
    size_t count = 0;
    const pending_fetch *fetch;
    LIST_FOREACH (fetch, &target->fetches, link) {
        places = fs_reallocate(places, count + 1, sizeof *places);
        places[count++] = (fs_deposit_place){FS_ON_MEMORY, fetch->range};
    }
    if (count > 0) collect(target, places, count);
    drop_fetches(target, this_thread());
    free(places);
}

// The list may change during a wait, so the targets to wait for are taken from it first.
static void complete_all_fetches(fs_checked_window *window) {
    fs_checked_target *target, **fetched = NULL;
    size_t count = 0;
    LIST_FOREACH (target, &window->used, in_used) {
        if (LIST_EMPTY(&target->fetches)) continue;
        fetched = fs_reallocate(fetched, count + 1, sizeof(fs_checked_target *));
        fetched[count++] = target;
    }
    for (size_t i = 0; i < count; i++) complete_fetches(fetched[i]);
    free(fetched);
}

// ---- Completion

static void return_buffers(fs_checked_target *target) {
    while (!TAILQ_EMPTY(&target->loans)) fs_loan_return(TAILQ_FIRST(&target->loans));
}

void fs_target_return_buffers(fs_checked_target *target) {
    fs_thread_now();
    return_buffers(target);
}

void fs_target_complete(fs_checked_target *target, fs_completion_kind kind) {
    complete_fetches(target);
    join_due(&fs_thread_now()->clock, target->due, kind);
    close_shared_ends(target, kind);
}

void fs_window_return_buffers(fs_checked_window *window) {
    fs_thread_now();
    fs_checked_target *target;
    LIST_FOREACH (target, &window->used, in_used) return_buffers(target);
}

static void mark_unused_if_idle(fs_checked_target *target) {
    if (!target->is_used || target->shared_ends[FS_COMPLETE_LOCALLY] ||
        target->shared_ends[FS_COMPLETE_REMOTELY] || target->burst.end ||
        !LIST_EMPTY(&target->fetches) || !TAILQ_EMPTY(&target->loans))
        return;
    target->is_used = false;
    LIST_REMOVE(target, in_used);
}

void fs_window_complete(fs_checked_window *window, fs_completion_kind kind) {
    complete_all_fetches(window);
    join_due(&fs_thread_now()->clock, window->due, kind);
    for (fs_checked_target *target = LIST_FIRST(&window->used), *next; target; target = next) {
        next = LIST_NEXT(target, in_used);
        close_shared_ends(target, kind);
        mark_unused_if_idle(target);
    }
}

void fs_target_end_epoch(fs_checked_target *target) {
    close_shared_ends(target, FS_COMPLETE_REMOTELY);
    drop_fetches(target, NULL);
    while (!TAILQ_EMPTY(&target->loans)) fs_loan_cancel(TAILQ_FIRST(&target->loans));
    mark_unused_if_idle(target);
}

void fs_window_end_epoch(fs_checked_window *window) {
    while (!LIST_EMPTY(&window->used)) fs_target_end_epoch(LIST_FIRST(&window->used));
}

#include "check/order/thread.h"

#include "boot/boot.h"
#include "check/findings/finding.h"
#include "check/memory/history.h"
#include "check/order/deposits.h"

#include <pthread.h>
#include <stdlib.h>

enum { MOST_POLLED_BYTES = 8, MOST_POLLED_WORDS = 32 };

// Once threads are told apart, each begins with what this knew, and it no longer changes.
static fs_thread everyone;
static atomic_bool are_apart;
static atomic_uint threads_seen;
static _Thread_local fs_thread *own;
static pthread_key_t ending;

// ---- Whose clock

fs_thread *fs_thread_if_apart(void) { return own; }

fs_thread *fs_thread_of_caller(void) {
    if (own || !are_apart) return own ? own : &everyone;
    own = FS_NEW(fs_thread);
    fs_clock_assign(&own->clock, &everyone.clock);
    pthread_setspecific(ending, own);
    threads_seen++;
    return own;
}

// The next thread to get this stack need not be ordered after this one.
static void erase_own_stack(void) {
    pthread_attr_t attributes;
    void *stack;
    size_t bytes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0) return;
    pthread_attr_getstack(&attributes, &stack, &bytes);
    pthread_attr_destroy(&attributes);
    fs_engine_enter();
    fs_history_erase(fs_span_of(stack, bytes));
    fs_engine_leave();
}

// The hooks have had its last touches recorded, unless they came from destructors.
static void forget(void *value) {
    fs_thread *thread = value;
    own = NULL;
    if (thread->has_called_mpi) erase_own_stack();
    if (thread->hooks_log) *thread->hooks_log = NULL;
    fs_clock_clear(&thread->clock);
    free(thread->log);
    free(thread);
}

void fs_threads_tell_apart(void) {
    if (!are_apart) are_apart = pthread_key_create(&ending, forget) == 0;
}

bool fs_threads_are_one(void) { return threads_seen <= 1; }

// ---- Stamps

fs_stamp fs_new_end(const fs_clock *known) {
    fs_stamp end = fs_stamp_take(fs_job.rank, known, FS_TIMELINES);
    if (!end) fs_warn_of_forgetting("accesses, since a thousand groups were incomplete at once");
    return end;
}

fs_stamp fs_thread_stamp(fs_thread *thread) {
    if (!thread->own_end) thread->own_end = fs_new_end(&thread->clock);
    fs_clock_learn(&thread->clock, thread->own_end);
    return thread->own_end;
}

// ---- Its loads and stores

static bool may_hold_flag(uintptr_t address) {
    const fs_alias *alias = fs_alias_in((fs_span){address, address + 1});
    if (alias && alias->owner->window->has_flags) return true;
    const fs_checked_window *window;
    LIST_FOREACH (window, &fs_checked_windows, link)
        if (window->has_flags && fs_win_covers(window->win, address, 1)) return true;
    return false;
}

// A volatile or atomic load may be one, and so may a load of a few words in a window with flags.
static bool is_poll(const fs_touch *touch) {
    return touch->kind == FS_TOUCH_POLL ||
           (touch->kind == FS_TOUCH_LOAD && touch->count <= MOST_POLLED_WORDS &&
            touch->length <= MOST_POLLED_BYTES && may_hold_flag(touch->first));
}

static void collect_polled(fs_thread *thread, const fs_touch *touch) {
    uintptr_t last = touch->next - (uintptr_t)touch->stride;
    fs_span memory = {FS_MIN(touch->first, last), FS_MAX(touch->first, last) + touch->length};
    const fs_alias *alias = fs_alias_in(memory);
    fs_collect_here(memory, &thread->clock);
    if (!alias) return;
    fs_window_range range = {0,
                             (ptrdiff_t)(FS_MAX(memory.low, alias->memory.low) - alias->memory.low),
                             (ptrdiff_t)(memory.high - alias->memory.low)};
    fs_collect(alias->owner, &(fs_deposit_place){FS_ON_MEMORY, range}, 1, &thread->clock);
}

static void record_touch(fs_thread *thread, const fs_touch *touch) {
    bool stores = touch->kind == FS_TOUCH_STORE, polls = is_poll(touch);
    fs_access access = {
        fs_thread_stamp(thread),
        fs_site_of_instruction(stores ? "a store" : "a load", touch->return_address),
        .form.kind = stores  ? FS_ACCESS_STORE
                     : polls ? FS_ACCESS_POLL
                             : FS_ACCESS_LOAD};
    bool is_gapless = touch->stride == (ptrdiff_t)touch->length;
    fs_run run = is_gapless ? (fs_run){0, touch->length * touch->count, 1}
                            : (fs_run){0, touch->length, touch->count, touch->stride};
    fs_record_runs(&(fs_timed_access){access, &thread->clock}, touch->first, &run, 1);
}

// The load that saw an update came after MPI_Win_sync, and so the update may have come after it. A
// series of loads that began before a poll may have gone on after it.
static void learn_from_polls(fs_thread *thread) {
    const fs_touch_log *log = thread->log;
    bool has_caught_up = thread->polled_window;
    if (has_caught_up) fs_notes_catch_up();
    const fs_checked_window *polled = fs_checked_window_named(thread->polled_window);
    if (polled) fs_clock_join(&thread->clock, &polled->updates);
    for (size_t i = 0; log && i < log->count; i++) {
        if (!is_poll(&log->touches[i])) continue;
        if (!has_caught_up) fs_notes_catch_up();
        has_caught_up = true;
        collect_polled(thread, &log->touches[i]);
    }
}

fs_thread *fs_thread_now(void) {
    fs_thread *thread = fs_thread_of_caller();
    thread->has_called_mpi = true;
    learn_from_polls(thread);
    fs_touch_log *log = thread->log;
    for (size_t i = 0; log && i < log->count; i++) record_touch(thread, &log->touches[i]);
    if (log) log->count = 0;
    return thread;
}

fs_clock fs_thread_release(int rank) {
    fs_thread *thread = fs_thread_now();
    fs_clock copy = {0};
    fs_clock_assign(&copy, &thread->clock);
    fs_thread_move_on(thread);
    fs_notes_confirm(rank);
    return copy;
}

void fs_thread_use_buffer(const char *call, const fs_buffer *buffer, size_t bytes, bool stores) {
    if (bytes == 0 || !fs_is_watched(fs_span_of_buffer(buffer))) return;
    fs_thread *thread = fs_thread_now();
    fs_access access = {fs_thread_stamp(thread), fs_site_of_call(call),
                        .form.kind = stores ? FS_ACCESS_STORE : FS_ACCESS_LOAD};
    fs_record_buffer(&(fs_timed_access){access, &thread->clock}, buffer, bytes);
}

void fs_thread_mark_synchronised(fs_checked_window *window) {
    fs_thread *thread = fs_thread_now();
    fs_clock_join(&window->synchronised, &thread->clock);
    thread->own_end = 0;
}

void fs_thread_free_memory(const fs_site *site, fs_span memory) {
    fs_timed_access store = {{0, site, .form.kind = FS_ACCESS_STORE}, &fs_thread_now()->clock};
    if (memory.low == memory.high) return;
    fs_record_runs(&store, memory.low, &(fs_run){0, fs_span_bytes(memory), 1}, 1);
    fs_history_erase(memory);
    fs_deposits_erase(memory);
}

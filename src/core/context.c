#include "core/context.h"

#include "core/progress.h"

#include <pthread.h>
#include <sched.h>

// A side context is seldom held for longer than a system call.
enum { SPINS_BEFORE_YIELD = 256 };

fs_context fs_contexts[FS_CONTEXTS];
_Thread_local struct fs_context_thread_state fs_context_thread = {.index = FS_CONTEXTS};

static pthread_key_t thread_exit;
static size_t open_contexts; // the lowest ones; engine lock

// ---- Threads

static void release_context(void *context) {
    atomic_fetch_sub(&((fs_context *)context)->threads, 1);
}

static void create_key(void) { pthread_key_create(&thread_exit, release_context); }

// Threads that come and go thus keep to the lowest contexts, whose queues exist already.
static fs_context *take_least_used_side(void) {
    for (unsigned threads = 0;; threads++)
        for (fs_context *side = fs_contexts + 1; side < fs_contexts + FS_CONTEXTS; side++)
            if (atomic_compare_exchange_strong(&side->threads, &(unsigned){threads}, threads + 1))
                return side;
}

fs_context *fs_context_of_caller(void) {
    if (FS_LIKELY(fs_context_thread.index < FS_CONTEXTS))
        return &fs_contexts[fs_context_thread.index];
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_key);
    fs_context *side = take_least_used_side();
    pthread_setspecific(thread_exit, side);
    fs_context_thread.index = fs_context_index(side);
    return side;
}

// ---- Locks

// The acquire pairs with the release in fs_context_unlock.
static bool try_lock(fs_context *context) {
    return context == FS_MAIN_CONTEXT ||
           (!atomic_load_explicit(&context->is_locked, memory_order_relaxed) &&
            !atomic_exchange_explicit(&context->is_locked, true, memory_order_acquire));
}

void fs_context_lock(fs_context *context) {
    for (unsigned spins = 0; !try_lock(context); spins++)
        spins < SPINS_BEFORE_YIELD ? fs_relax_core() : (void)sched_yield();
}

void fs_context_unlock(fs_context *context) {
    atomic_store_explicit(&context->is_locked, false, memory_order_release);
}

void fs_context_enter_side(fs_context *context) {
    assert(!fs_context_thread.side);
    fs_context_resume((fs_suspension){context, fs_context_suspend().engine_depth});
}

void fs_context_leave_side(void) {
    fs_context_resume((fs_suspension){NULL, fs_context_suspend().engine_depth});
}

fs_suspension fs_context_suspend(void) {
    fs_context *side = fs_context_thread.side;
    if (!side) return (fs_suspension){NULL, fs_engine_thread.depth ? fs_engine_suspend() : 0};
    fs_context_thread.side = NULL;
    fs_context_unlock(side);
    return (fs_suspension){side, fs_context_thread.engine_depth};
}

void fs_context_resume(fs_suspension held) {
    if (held.side) {
        fs_context_lock(held.side);
        fs_context_thread.side = held.side;
        fs_context_thread.engine_depth = held.engine_depth;
    } else if (held.engine_depth) {
        fs_engine_resume(held.engine_depth);
    }
}

// ---- Sources

static bool has_sources(const fs_context *context) {
    return atomic_load_explicit(&context->has_sources, memory_order_relaxed);
}

void fs_context_add_source(fs_context *context, fs_context_source *source) {
    LIST_INSERT_HEAD(&context->sources, source, link);
    atomic_store_explicit(&context->has_sources, true, memory_order_relaxed);
}

void fs_context_remove_source(fs_context *context, fs_context_source *source) {
    LIST_REMOVE(source, link);
    atomic_store_explicit(&context->has_sources, !LIST_EMPTY(&context->sources),
                          memory_order_relaxed);
}

bool fs_context_poll(fs_context *context) {
    bool worked = false;
    for (fs_context_source *source = LIST_FIRST(&context->sources), *next; source; source = next) {
        next = LIST_NEXT(source, link);
        worked |= source->poll(source);
    }
    return worked;
}

// A context that is locked has a thread to look after it.
static bool poll_contexts(void) {
    bool worked = false;
    for (fs_context *context = fs_contexts; context < fs_contexts + open_contexts; context++) {
        if (!has_sources(context) || !try_lock(context)) continue;
        worked |= fs_context_poll(context);
        fs_context_unlock(context);
    }
    return worked;
}

static fs_rest arm_contexts(void) {
    if (poll_contexts()) return FS_REST_NONE;
    for (size_t index = 0; index < open_contexts; index++)
        if (has_sources(&fs_contexts[index])) return FS_REST_NAP;
    return FS_REST_SLEEP;
}

static fs_source all_contexts = {.poll = poll_contexts, .arm = arm_contexts};

void fs_context_open(fs_context *context) {
    if (open_contexts == 0) fs_progress_add(&all_contexts);
    open_contexts = FS_MAX(open_contexts, fs_context_index(context) + 1);
}

void fs_context_init(void) { fs_context_thread.index = 0; }

void fs_context_finalize(void) {
    if (open_contexts > 0) fs_progress_remove(&all_contexts);
    open_contexts = 0;
}

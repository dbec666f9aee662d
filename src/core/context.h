// A context is a lock, with the queues and the scratch space that it guards. Threads that issue
// operations on different contexts share nothing, and so run side by side.
//
// The main context belongs to the thread that started MPI, and its lock is the engine lock. Other
// threads are spread over the side contexts. A thread gives up the engine lock while it is in a
// side context, and a wait there leaves the context whenever it needs the engine.
#ifndef FS_CORE_CONTEXT_H
#define FS_CORE_CONTEXT_H

#include "core/engine.h"

#include <sys/queue.h>

enum { FS_CONTEXTS = 8, FS_CONTEXT_SCRATCH_BYTES = 32 * 1024 };

// Unfinished work on a context. It is polled under the context's lock, and does not wait. Nobody
// announces its events, so sleepers nap while there is any.
typedef struct fs_context_source {
    bool (*poll)(struct fs_context_source *self); // returns whether it did anything
    LIST_ENTRY(fs_context_source) link;
} fs_context_source;

typedef struct {
    _Alignas(2 * FS_CACHE_LINE) atomic_bool is_locked; // of a side context
    atomic_bool has_sources;                           // a hint for those without the lock
    atomic_uint threads;                               // how many use it
    LIST_HEAD(, fs_context_source) sources;
    _Alignas(FS_CACHE_LINE) char scratch[FS_CONTEXT_SCRATCH_BYTES]; // not kept across a wait
} fs_context;

extern FS_INTERNAL fs_context fs_contexts[FS_CONTEXTS];
#define FS_MAIN_CONTEXT (&fs_contexts[0])

static inline size_t fs_context_index(const fs_context *context) {
    return (size_t)(context - fs_contexts);
}

extern FS_INTERNAL _Thread_local struct fs_context_thread_state {
    size_t index;          // of its context, or FS_CONTEXTS until it has one
    fs_context *side;      // the side context that it is in, or NULL
    unsigned engine_depth; // how deeply it held the engine lock before that
} fs_context_thread;

// Gives the caller the main context.
void fs_context_init(void);
void fs_context_finalize(void);

// A thread keeps its context until it ends.
fs_context *fs_context_of_caller(void);

void fs_context_enter_side(fs_context *context);
void fs_context_leave_side(void);

// The caller may hold the engine lock, but is in no side context.
FS_ALWAYS_INLINE void fs_context_enter(fs_context *context) {
    FS_LIKELY(context == FS_MAIN_CONTEXT) ? fs_engine_enter() : fs_context_enter_side(context);
}

FS_ALWAYS_INLINE void fs_context_leave(void) {
    FS_LIKELY(!fs_context_thread.side) ? fs_engine_leave() : fs_context_leave_side();
}

// For a holder of the engine lock that must keep it: adds the context's lock for a moment, in which
// the caller does not wait.
void fs_context_lock(fs_context *context);
void fs_context_unlock(fs_context *context);

// Gives up whichever lock the caller holds, if any, around a long copy or system call.
typedef struct {
    fs_context *side;
    unsigned engine_depth; // now; or, in a side context, before it
} fs_suspension;
fs_suspension fs_context_suspend(void);
void fs_context_resume(fs_suspension suspension);

// Under the engine lock, before a context gets its first source.
void fs_context_open(fs_context *context);

// These need the context's lock. While it is polled, a source may remove only itself.
void fs_context_add_source(fs_context *context, fs_context_source *source);
void fs_context_remove_source(fs_context *context, fs_context_source *source);
bool fs_context_poll(fs_context *context);

#endif

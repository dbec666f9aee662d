// The order that GCC's OpenMP runtime makes. It has no interface for tools, so these stand in front
// of the functions that the compiler calls, whose signatures are those of its ABI.
#include "hooks/threads/next.h"
#include "hooks/threads/team.h"

#include <sched.h>
#include <time.h>

// Each hook is its own declaration.
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

typedef void outlined(void *data);

static fs_team_keys initial_team;
static _Thread_local fs_member self = {&initial_team};

// ---- Parallel regions

typedef struct {
    void *reductions; // the runtime looks for these at the start of the data
    outlined *body;
    void *data;
    fs_team_keys team;
} region;

static void run_in_team(fs_member member, outlined *body, void *data) {
    fs_member outer = self;
    const void *outer_code = fs_running_code;
    self = member;
    fs_running_code = (const void *)body;
    body(data);
    self = outer;
    fs_running_code = outer_code;
}

static void run_region(void *argument) {
    region *forked = argument;
    fs_tap_acquire(&forked->team.forked);
    run_in_team((fs_member){&forked->team}, forked->body, forked->data);
    fs_tap_release(&forked->team.joined);
}

#define UNWRAP(...) __VA_ARGS__
#define PARALLEL(function, parameters, ...)                                                        \
    FS_HOOK void function(outlined *body, void *data, unsigned threads, UNWRAP parameters) {       \
        region forked = {NULL, body, data};                                                        \
        fs_tap_release(&forked.team.forked);                                                       \
        FS_NEXT_FOR(function, body)(run_region, &forked, threads, __VA_ARGS__);                    \
        fs_team_join(&forked.team);                                                                \
    }
#define CHUNKED_LOOP(schedule)                                                                     \
    PARALLEL(GOMP_parallel_loop_##schedule,                                                        \
             (long start, long end, long step, long chunk, unsigned flags), start, end, step,      \
             chunk, flags)
#define RUNTIME_LOOP(schedule)                                                                     \
    PARALLEL(GOMP_parallel_loop_##schedule, (long start, long end, long step, unsigned flags),     \
             start, end, step, flags)

PARALLEL(GOMP_parallel, (unsigned flags), flags)
PARALLEL(GOMP_parallel_sections, (unsigned count, unsigned flags), count, flags)
CHUNKED_LOOP(static)
CHUNKED_LOOP(dynamic)
CHUNKED_LOOP(guided)
CHUNKED_LOOP(nonmonotonic_dynamic)
CHUNKED_LOOP(nonmonotonic_guided)
RUNTIME_LOOP(runtime)
RUNTIME_LOOP(nonmonotonic_runtime)
RUNTIME_LOOP(maybe_nonmonotonic_runtime)

FS_HOOK unsigned GOMP_parallel_reductions(outlined *body, void *data, unsigned threads,
                                          unsigned flags) {
    region forked = {*(void **)data, body, data};
    fs_tap_release(&forked.team.forked);
    threads = FS_NEXT_FOR(GOMP_parallel_reductions, body)(run_region, &forked, threads, flags);
    fs_team_join(&forked.team);
    return threads;
}

// ---- Barriers

#define BARRIER(function)                                                                          \
    FS_HOOK void function(void) {                                                                  \
        fs_member_arrive(&self);                                                                   \
        FS_NEXT(function)();                                                                       \
        fs_member_depart(&self);                                                                   \
    }                                                                                              \
    FS_HOOK bool function##_cancel(void) {                                                         \
        fs_member_arrive(&self);                                                                   \
        bool is_cancelled = FS_NEXT(function##_cancel)();                                          \
        fs_member_depart(&self);                                                                   \
        return is_cancelled;                                                                       \
    }

BARRIER(GOMP_barrier)
BARRIER(GOMP_loop_end)
BARRIER(GOMP_sections_end)

// ---- Mutual exclusion

static char unnamed_critical, copied_data;

// NOLINTBEGIN(bugprone-macro-parentheses): these take lists that have their own
#define ENTERING(function, parameters, arguments, key)                                             \
    FS_HOOK void function parameters {                                                             \
        FS_NEXT(function) arguments;                                                               \
        fs_tap_acquire(key);                                                                       \
    }
#define LEAVING(function, parameters, arguments, key)                                              \
    FS_HOOK void function parameters {                                                             \
        fs_tap_release(key);                                                                       \
        FS_NEXT(function) arguments;                                                               \
    }
// NOLINTEND(bugprone-macro-parentheses)
#define LOCK(kind)                                                                                 \
    ENTERING(omp_set_##kind, (void *lock), (lock), lock)                                           \
    LEAVING(omp_unset_##kind, (void *lock), (lock), lock)                                          \
    FS_HOOK int omp_test_##kind(void *lock) {                                                      \
        int depth = FS_NEXT(omp_test_##kind)(lock);                                                \
        if (depth) fs_tap_acquire(lock);                                                           \
        return depth;                                                                              \
    }

// clang-format off
ENTERING(GOMP_critical_start, (void), (), &unnamed_critical)
LEAVING(GOMP_critical_end, (void), (), &unnamed_critical)
ENTERING(GOMP_critical_name_start, (void **name), (name), name)
LEAVING(GOMP_critical_name_end, (void **name), (name), name)
ENTERING(GOMP_ordered_start, (void), (), &self.team->ordered)
LEAVING(GOMP_ordered_end, (void), (), &self.team->ordered)
LEAVING(GOMP_single_copy_end, (void *data), (data), &copied_data)
LOCK(lock)
LOCK(nest_lock)
LOCK(lock_) // Fortran's names
LOCK(nest_lock_)
// clang-format on

FS_HOOK void *GOMP_single_copy_start(void) {
    void *data = FS_NEXT(GOMP_single_copy_start)();
    if (data) fs_tap_acquire(&copied_data);
    return data;
}

// ---- Sections. One thread could take them all before the others have woken, and would so hide
// their races. So it waits a little, before its second, for the others to ask for their first.

int omp_get_num_threads(void);

static unsigned take_section(unsigned section) {
    if (!self.has_section) {
        self.sections++;
        atomic_fetch_add_explicit(&self.team->first_sections, 1, memory_order_relaxed);
    }
    self.has_section = section != 0;
    return section;
}

FS_HOOK unsigned GOMP_sections_start(unsigned count) {
    self.has_section = false;
    return take_section(FS_NEXT(GOMP_sections_start)(count));
}

FS_HOOK unsigned GOMP_sections_next(void) {
    enum { NAPS = 100, NAP_NS = 100000 };
    unsigned goal = self.sections * (unsigned)FS_NEXT(omp_get_num_threads)();
    for (int nap = 0; nap < NAPS && self.has_section && fs_tap_connected() &&
                      atomic_load_explicit(&self.team->first_sections, memory_order_relaxed) < goal;
         nap++)
        nanosleep(&(struct timespec){0, NAP_NS}, NULL);
    return take_section(FS_NEXT(GOMP_sections_next)());
}

// ---- Tasks

enum { TASK_HAS_DEPENDENCES = 1 << 3, TASK_HAS_NO_GROUP = 1 << 11, TASK_IS_DETACHED = 1 << 13 };
enum { SLOTS_OF_LOOP = 2, TASK_SLOTS = 3 };

typedef void copier(void *to, void *from);

// It goes in front of a task's own data. The runtime keeps a loop's bounds, its reductions, and a
// detached task's event in the first words of what it takes for that data.
typedef struct {
    uintptr_t slots[TASK_SLOTS];
    outlined *body;
    copier *copy;
    void *data;
    size_t bytes, offset; // of the data, in the runtime's copy
    fs_team_keys *team;
    unsigned flags;
    bool is_loop;
} task;

static task task_of(outlined *body, void *data, copier *copy, long bytes, long alignment,
                    unsigned flags) {
    task made = {{0},       body,          copy,
                 data,      (size_t)bytes, fs_align_up(sizeof made, (size_t)alignment),
                 self.team, flags};
    if (data) memcpy(made.slots, data, FS_MIN(sizeof made.slots, made.bytes));
    fs_tap_release(&self.team->spawned);
    return made;
}

static void copy_task(void *to, void *from) {
    const task *original = from;
    void *data = (char *)to + original->offset;
    *(task *)to = *original;
    if (original->flags & TASK_IS_DETACHED && !original->is_loop && original->data)
        memcpy(original->data, original->slots, sizeof *original->slots);
    if (original->copy)
        original->copy(data, original->data);
    else if (original->data)
        memcpy(data, original->data, original->bytes);
    fs_tap_release(&original->team->spawned);
}

static void run_task(void *copy) {
    const task *own = copy;
    void *data = (char *)copy + own->offset;
    if (own->is_loop) memcpy(data, own->slots, SLOTS_OF_LOOP * sizeof *own->slots);
    fs_task_begin(own->team, own->flags & TASK_HAS_DEPENDENCES);
    run_in_team((fs_member){own->team}, own->body, data);
    fs_tap_release(&own->team->finished);
}

#define WRAPPED(made, alignment)                                                                   \
    run_task, &(made), copy_task, (long)((made).offset + (made).bytes),                            \
        FS_MAX(alignment, (long)_Alignof(task))

FS_HOOK void GOMP_task(outlined *body, void *data, copier *copy, long bytes, long alignment,
                       bool may_defer, unsigned flags, void **dependences, int priority,
                       void *event) {
    task made = task_of(body, data, copy, bytes, alignment, flags);
    FS_NEXT_FOR(GOMP_task, body)
    (WRAPPED(made, alignment), may_defer, flags, dependences, priority, event);
}

#define TASK_LOOP(function, index)                                                                 \
    FS_HOOK void function(outlined *body, void *data, copier *copy, long bytes, long alignment,    \
                          unsigned flags, unsigned long tasks, int priority, index start,          \
                          index end, index step) {                                                 \
        task made = task_of(body, data, copy, bytes, alignment, 0);                                \
        made.is_loop = true;                                                                       \
        FS_NEXT_FOR(function, body)                                                                \
        (WRAPPED(made, alignment), flags, tasks, priority, start, end, step);                      \
        if (!(flags & TASK_HAS_NO_GROUP)) fs_tap_acquire(&self.team->finished);                    \
    }

TASK_LOOP(GOMP_taskloop, long)
TASK_LOOP(GOMP_taskloop_ull, unsigned long long)

// clang-format off
ENTERING(GOMP_taskwait, (void), (), &self.team->finished)
ENTERING(GOMP_taskwait_depend, (void **dependences), (dependences), &self.team->finished)
ENTERING(GOMP_taskgroup_end, (void), (), &self.team->finished)
// clang-format on

// The order that LLVM's and Intel's OpenMP runtimes make, through the tool interface of OpenMP 5.
// The numbers and signatures are that standard's; its header comes only with those compilers.
#include "hooks/threads/team.h"

#include <sched.h>
#include <stdlib.h>

enum {
    ON_PARALLEL_BEGIN = 3,
    ON_PARALLEL_END = 4,
    ON_TASK_CREATE = 5,
    ON_TASK_SCHEDULE = 6,
    ON_IMPLICIT_TASK = 7,
    ON_MUTEX_RELEASED = 17,
    ON_SYNC_REGION = 23,
    ON_MUTEX_ACQUIRED = 27,
};
enum { SCOPE_BEGIN = 1 };
enum { SYNC_TASKWAIT = 5, SYNC_TASKGROUP = 6, SYNC_REDUCTION = 7 };

// The runtime keeps one of these for each region and each task. Here a region's holds its team, an
// implicit task's its member, and an explicit task's its team with these flags.
typedef union {
    uint64_t value;
    void *pointer;
} tool_data;
enum { IS_EXPLICIT = 1, HAS_DEPENDENCES = 2, TASK_FLAGS = 3 };

static fs_team_keys initial_team;

static fs_team_keys *team_of_task(const tool_data *task) {
    if (!task || !task->value) return &initial_team;
    return task->value & IS_EXPLICIT ? (fs_team_keys *)(task->value & ~(uint64_t)TASK_FLAGS)
                                     : ((const fs_member *)task->pointer)->team;
}

// ---- Regions. A worker may hear of its last barrier long after the team has been freed, and then
// uses the team's address only as a key.

static void on_parallel_begin(FS_UNUSED tool_data *parent, FS_UNUSED const void *frame,
                              tool_data *region, FS_UNUSED unsigned threads, FS_UNUSED int flags,
                              FS_UNUSED const void *code) {
    fs_team_keys *team = region->pointer = calloc(1, sizeof *team);
    if (!team) abort();
    fs_tap_release(&team->forked);
}

static void on_parallel_end(tool_data *region, FS_UNUSED tool_data *parent, FS_UNUSED int flags,
                            FS_UNUSED const void *code) {
    fs_team_keys *team = region->pointer;
    for (size_t i = 0; i < FS_LENGTH(team->barriers); i++) fs_tap_acquire(&team->barriers[i]);
    fs_team_join(team);
    free(team);
}

static void on_implicit_task(int endpoint, tool_data *region, tool_data *task,
                             FS_UNUSED unsigned threads, FS_UNUSED unsigned index,
                             FS_UNUSED int flags) {
    if (endpoint != SCOPE_BEGIN) {
        free(task->pointer);
        task->pointer = NULL;
        return;
    }
    fs_member *member = task->pointer = calloc(1, sizeof *member);
    if (!member) abort();
    member->team = region && region->pointer ? region->pointer : &initial_team;
    fs_tap_acquire(&member->team->forked);
}

// A region that has ended comes as NULL.
static void on_sync_region(int kind, int endpoint, const tool_data *region, tool_data *task,
                           FS_UNUSED const void *code) {
    if (kind == SYNC_TASKWAIT || kind == SYNC_TASKGROUP) {
        if (endpoint != SCOPE_BEGIN) fs_tap_acquire(&team_of_task(task)->finished);
    } else if (kind != SYNC_REDUCTION && region && task && task->value &&
               !(task->value & IS_EXPLICIT)) {
        endpoint == SCOPE_BEGIN ? fs_member_arrive(task->pointer) : fs_member_depart(task->pointer);
    }
}

// ---- Tasks

static void on_task_create(const tool_data *parent, FS_UNUSED const void *frame, tool_data *task,
                           FS_UNUSED int flags, int has_dependences, FS_UNUSED const void *code) {
    fs_team_keys *team = team_of_task(parent);
    task->value = (uintptr_t)team | IS_EXPLICIT | (has_dependences ? HAS_DEPENDENCES : 0);
    fs_tap_release(&team->spawned);
}

// A task that is only suspended may go on in another thread.
static void on_task_schedule(const tool_data *prior, FS_UNUSED int status, const tool_data *next) {
    if (prior && prior->value & IS_EXPLICIT) fs_tap_release(&team_of_task(prior)->finished);
    if (next && next->value & IS_EXPLICIT)
        fs_task_begin(team_of_task(next), next->value & HAS_DEPENDENCES);
}

// ---- Mutual exclusion. The runtime tells of a release only after it, so the next holder waits
// here until the last one has been heard of.

enum { MOST_HELD = 256 };
static struct {
    atomic_flag is_locked; // guards the rest
    uint64_t mutexes[MOST_HELD];
    size_t count;
} held;

// Returns whether the mutex was in the list.
static bool set_held(uint64_t mutex, bool is_held) {
    while (atomic_flag_test_and_set_explicit(&held.is_locked, memory_order_acquire)) sched_yield();
    size_t place = 0;
    while (place < held.count && held.mutexes[place] != mutex) place++;
    bool was_held = place < held.count;
    if (was_held && !is_held) held.mutexes[place] = held.mutexes[--held.count];
    if (!was_held && is_held && held.count < MOST_HELD) held.mutexes[held.count++] = mutex;
    atomic_flag_clear_explicit(&held.is_locked, memory_order_release);
    return was_held;
}

static void on_mutex_acquired(FS_UNUSED int kind, uint64_t mutex, FS_UNUSED const void *code) {
    while (set_held(mutex, true)) sched_yield();
    fs_tap_acquire((const void *)mutex);
}

static void on_mutex_released(FS_UNUSED int kind, uint64_t mutex, FS_UNUSED const void *code) {
    fs_tap_release((const void *)mutex);
    set_held(mutex, false);
}

// ---- Starting

typedef void any_function(void);

static int initialize(any_function *(*look_up)(const char *), FS_UNUSED int device,
                      FS_UNUSED tool_data *tool) {
    int (*set)(int, any_function *) = (int (*)(int, any_function *))look_up("ompt_set_callback");
    set(ON_PARALLEL_BEGIN, (any_function *)on_parallel_begin);
    set(ON_PARALLEL_END, (any_function *)on_parallel_end);
    set(ON_TASK_CREATE, (any_function *)on_task_create);
    set(ON_TASK_SCHEDULE, (any_function *)on_task_schedule);
    set(ON_IMPLICIT_TASK, (any_function *)on_implicit_task);
    set(ON_SYNC_REGION, (any_function *)on_sync_region);
    set(ON_MUTEX_ACQUIRED, (any_function *)on_mutex_acquired);
    set(ON_MUTEX_RELEASED, (any_function *)on_mutex_released);
    return true;
}

static void finalize(FS_UNUSED tool_data *tool) {}

typedef struct {
    __typeof__(initialize) *initialize;
    __typeof__(finalize) *finalize;
    tool_data data;
} tool_description;

FS_HOOK tool_description *ompt_start_tool(unsigned version, const char *runtime);

tool_description *ompt_start_tool(FS_UNUSED unsigned version, FS_UNUSED const char *runtime) {
    static tool_description tool = {initialize, finalize};
    return &tool;
}

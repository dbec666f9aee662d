// Performance sessions and their handles, under the engine lock. The counters never go back, so a
// handle keeps its distance from one, and handles do not disturb each other or the report.
#include "mpi/tool.h"

#include "mpi/api.h"
#include "osc/counts.h"

#include <stdlib.h>
#include <sys/queue.h>

typedef unsigned long long value;

typedef struct MPI_ABI_T_pvar_handle {
    LIST_ENTRY(MPI_ABI_T_pvar_handle) link;
    fs_tool_counter counter;
    bool is_started; // and so holds the counting on
    value offsets[]; // its values, less their moving parts
} gauge;

typedef struct MPI_ABI_T_pvar_session {
    LIST_ENTRY(MPI_ABI_T_pvar_session) link;
    LIST_HEAD(, MPI_ABI_T_pvar_handle) gauges;
} experiment;

static LIST_HEAD(, MPI_ABI_T_pvar_session) experiments;

#define LOCKED(work) (fs_engine_enter(), leave_with(work))

static int leave_with(int result) {
    fs_engine_leave();
    return result;
}

// Handles are looked for in the lists, so garbage is refused without being read.
static int check_session(const experiment *session) {
    FS_TRY(fs_tool_answer(MPI_SUCCESS));
    const experiment *known;
    LIST_FOREACH (known, &experiments, link)
        if (known == session) return MPI_SUCCESS;
    return MPI_T_ERR_INVALID_SESSION;
}

static int check_handle(const experiment *session, const gauge *handle) {
    FS_TRY(check_session(session));
    const gauge *known;
    LIST_FOREACH (known, &session->gauges, link)
        if (known == handle) return MPI_SUCCESS;
    return MPI_T_ERR_INVALID_HANDLE;
}

static value moving_part(const gauge *handle, int element) {
    return handle->is_started ? handle->counter.read(handle->counter.member, element) : 0;
}

static void start(gauge *handle) {
    if (handle->is_started) return;
    fs_osc_hold_counting();
    handle->is_started = true;
    for (int i = 0; i < handle->counter.length; i++) handle->offsets[i] -= moving_part(handle, i);
}

static void stop(gauge *handle) {
    if (!handle->is_started) return;
    for (int i = 0; i < handle->counter.length; i++) handle->offsets[i] += moving_part(handle, i);
    handle->is_started = false;
    fs_osc_release_counting();
}

static void reset(gauge *handle) {
    for (int i = 0; i < handle->counter.length; i++) handle->offsets[i] = -moving_part(handle, i);
}

static void destroy_gauge(gauge *handle) {
    stop(handle);
    LIST_REMOVE(handle, link);
    free(handle);
}

static void destroy_experiment(experiment *session) {
    for (gauge *handle = LIST_FIRST(&session->gauges), *next; handle; handle = next) {
        next = LIST_NEXT(handle, link);
        destroy_gauge(handle);
    }
    LIST_REMOVE(session, link);
    free(session);
}

void fs_tool_end_sessions(void) {
    fs_engine_enter();
    for (experiment *session = LIST_FIRST(&experiments), *next; session; session = next) {
        next = LIST_NEXT(session, link);
        destroy_experiment(session);
    }
    fs_engine_leave();
}

static int create_session(experiment **out) {
    FS_TRY(fs_tool_check(out));
    experiment *session = *out = FS_NEW(experiment);
    LIST_INSERT_HEAD(&experiments, session, link);
    return MPI_SUCCESS;
}

FS_API(T_pvar_session_create, MPI_T_pvar_session *session) {
    return LOCKED(create_session(session));
}

static int free_session(experiment **session) {
    FS_TRY(fs_tool_check(session));
    FS_TRY(check_session(*session));
    destroy_experiment(*session);
    *session = MPI_T_PVAR_SESSION_NULL;
    return MPI_SUCCESS;
}

FS_API(T_pvar_session_free, MPI_T_pvar_session *session) { return LOCKED(free_session(session)); }

static int allocate_handle(experiment *session, int index, gauge **out, int *count) {
    fs_tool_counter counter;
    FS_TRY(check_session(session));
    FS_TRY(fs_tool_counter_at(index, &counter));
    FS_TRY(fs_tool_check(out));
    FS_TRY(fs_tool_count(counter.length, count));
    gauge *handle = *out =
        fs_allocate_zeroed(1, sizeof *handle + (size_t)counter.length * sizeof(value));
    handle->counter = counter;
    LIST_INSERT_HEAD(&session->gauges, handle, link);
    return MPI_SUCCESS;
}

FS_API(T_pvar_handle_alloc, MPI_T_pvar_session session, int index, FS_UNUSED void *object,
       MPI_T_pvar_handle *handle, int *count) {
    return LOCKED(allocate_handle(session, index, handle, count));
}

static int free_handle(experiment *session, gauge **handle) {
    FS_TRY(fs_tool_check(handle));
    FS_TRY(check_handle(session, *handle));
    destroy_gauge(*handle);
    *handle = MPI_T_PVAR_HANDLE_NULL;
    return MPI_SUCCESS;
}

FS_API(T_pvar_handle_free, MPI_T_pvar_session session, MPI_T_pvar_handle *handle) {
    return LOCKED(free_handle(session, handle));
}

static int on_one_or_all(experiment *session, gauge *handle, void (*action)(gauge *)) {
    if (handle == MPI_T_PVAR_ALL_HANDLES) {
        FS_TRY(check_session(session));
        LIST_FOREACH (handle, &session->gauges, link) action(handle);
    } else {
        FS_TRY(check_handle(session, handle));
        action(handle);
    }
    return MPI_SUCCESS;
}

FS_API(T_pvar_start, MPI_T_pvar_session session, MPI_T_pvar_handle handle) {
    return LOCKED(on_one_or_all(session, handle, start));
}

FS_API(T_pvar_stop, MPI_T_pvar_session session, MPI_T_pvar_handle handle) {
    return LOCKED(on_one_or_all(session, handle, stop));
}

FS_API(T_pvar_reset, MPI_T_pvar_session session, MPI_T_pvar_handle handle) {
    return LOCKED(on_one_or_all(session, handle, reset));
}

static int read_values(experiment *session, gauge *handle, value *values, bool resets) {
    FS_TRY(check_handle(session, handle));
    FS_TRY(fs_tool_check(values));
    for (int i = 0; i < handle->counter.length; i++)
        values[i] = handle->offsets[i] + moving_part(handle, i);
    if (resets) reset(handle);
    return MPI_SUCCESS;
}

FS_API(T_pvar_read, MPI_T_pvar_session session, MPI_T_pvar_handle handle, void *buffer) {
    return LOCKED(read_values(session, handle, buffer, false));
}

FS_API(T_pvar_readreset, MPI_T_pvar_session session, MPI_T_pvar_handle handle, void *buffer) {
    return LOCKED(read_values(session, handle, buffer, true));
}

static int write_values(experiment *session, gauge *handle, const value *values) {
    FS_TRY(check_handle(session, handle));
    FS_TRY(fs_tool_check(values));
    for (int i = 0; i < handle->counter.length; i++)
        handle->offsets[i] = values[i] - moving_part(handle, i);
    return MPI_SUCCESS;
}

FS_API(T_pvar_write, MPI_T_pvar_session session, MPI_T_pvar_handle handle, const void *buffer) {
    return LOCKED(write_values(session, handle, buffer));
}

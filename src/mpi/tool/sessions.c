// Performance sessions and their handles, under the engine lock. The counters never go back, so a
// pvar keeps its distance from one, and pvars do not disturb each other or the report.
#include "mpi/tool/tool.h"

#include "mpi/api.h"
#include "osc/monitor/counts.h"

#include <stdlib.h>
#include <sys/queue.h>

typedef unsigned long long value;

// What a performance variable's handle names.
typedef struct pvar {
    MPI_T_pvar_handle handle;
    MPI_T_pvar_session session;
    LIST_ENTRY(pvar) link;
    fs_tool_counter counter;
    bool is_started; // and so holds the counting on
    value offsets[]; // its values, less their moving parts
} pvar;

// What a session's handle names.
typedef struct experiment {
    MPI_T_pvar_session session;
    LIST_ENTRY(experiment) link;
    LIST_HEAD(, pvar) pvars;
} experiment;

static LIST_HEAD(, experiment) experiments;

static int experiment_from(MPI_T_pvar_session session, experiment **out) {
    FS_TRY(fs_tool_answer(MPI_SUCCESS));
    *out = fs_handle_find(FS_KIND_PVAR_SESSION, session);
    return *out ? MPI_SUCCESS : MPI_T_ERR_INVALID_SESSION;
}

static int pvar_from(MPI_T_pvar_session session, MPI_T_pvar_handle handle, pvar **out) {
    FS_TRY(experiment_from(session, &(experiment *){NULL}));
    *out = fs_handle_find(FS_KIND_PVAR_HANDLE, handle);
    return *out && (*out)->session == session ? MPI_SUCCESS : MPI_T_ERR_INVALID_HANDLE;
}

static value moving_part(const pvar *self, int element) {
    return self->is_started ? self->counter.read(self->counter.member, element) : 0;
}

static void start(pvar *self) {
    if (self->is_started) return;
    fs_osc_hold_counting();
    self->is_started = true;
    for (int i = 0; i < self->counter.length; i++) self->offsets[i] -= moving_part(self, i);
}

static void stop(pvar *self) {
    if (!self->is_started) return;
    for (int i = 0; i < self->counter.length; i++) self->offsets[i] += moving_part(self, i);
    self->is_started = false;
    fs_osc_release_counting();
}

static void reset(pvar *self) {
    for (int i = 0; i < self->counter.length; i++) self->offsets[i] = -moving_part(self, i);
}

static void destroy_pvar(pvar *self) {
    stop(self);
    fs_handle_destroy(self->handle);
    LIST_REMOVE(self, link);
    free(self);
}

static void destroy_experiment(experiment *self) {
    for (pvar *each = LIST_FIRST(&self->pvars), *next; each; each = next) {
        next = LIST_NEXT(each, link);
        destroy_pvar(each);
    }
    fs_handle_destroy(self->session);
    LIST_REMOVE(self, link);
    free(self);
}

void fs_tool_end_sessions(void) {
    for (experiment *each = LIST_FIRST(&experiments), *next; each; each = next) {
        next = LIST_NEXT(each, link);
        destroy_experiment(each);
    }
}

static int create_session(MPI_T_pvar_session *session) {
    FS_TRY(fs_tool_check(session));
    experiment *made = FS_NEW(experiment);
    *session = made->session = fs_handle_create(FS_KIND_PVAR_SESSION, made);
    LIST_INSERT_HEAD(&experiments, made, link);
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_T_pvar_session_create);
int PMPI_T_pvar_session_create(MPI_T_pvar_session *session) {
    return FS_TOOL_CALL(create_session(session));
}

static int free_session(MPI_T_pvar_session *session) {
    experiment *found;
    FS_TRY(fs_tool_check(session));
    FS_TRY(experiment_from(*session, &found));
    destroy_experiment(found);
    *session = MPI_T_PVAR_SESSION_NULL;
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_T_pvar_session_free);
int PMPI_T_pvar_session_free(MPI_T_pvar_session *session) {
    return FS_TOOL_CALL(free_session(session));
}

static int allocate_handle(MPI_T_pvar_session session, int index, MPI_T_pvar_handle *handle,
                           int *count) {
    experiment *owner;
    fs_tool_counter counter;
    FS_TRY(experiment_from(session, &owner));
    FS_TRY(fs_tool_counter_at(index, &counter));
    FS_TRY(fs_tool_check(handle));
    FS_TRY(fs_tool_count(counter.length, count));
    pvar *made = fs_allocate_zeroed(1, sizeof *made + (size_t)counter.length * sizeof(value));
    made->session = session;
    made->counter = counter;
    *handle = made->handle = fs_handle_create(FS_KIND_PVAR_HANDLE, made);
    LIST_INSERT_HEAD(&owner->pvars, made, link);
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_T_pvar_handle_alloc);
int PMPI_T_pvar_handle_alloc(MPI_T_pvar_session session, int index, FS_UNUSED void *object,
                             MPI_T_pvar_handle *handle, int *count) {
    return FS_TOOL_CALL(allocate_handle(session, index, handle, count));
}

static int free_handle(MPI_T_pvar_session session, MPI_T_pvar_handle *handle) {
    pvar *found;
    FS_TRY(fs_tool_check(handle));
    FS_TRY(pvar_from(session, *handle, &found));
    destroy_pvar(found);
    *handle = MPI_T_PVAR_HANDLE_NULL;
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_T_pvar_handle_free);
int PMPI_T_pvar_handle_free(MPI_T_pvar_session session, MPI_T_pvar_handle *handle) {
    return FS_TOOL_CALL(free_handle(session, handle));
}

static int on_one_or_all(MPI_T_pvar_session session, MPI_T_pvar_handle handle,
                         void (*action)(pvar *)) {
    pvar *each;
    if (handle == MPI_T_PVAR_ALL_HANDLES) {
        experiment *owner;
        FS_TRY(experiment_from(session, &owner));
        LIST_FOREACH (each, &owner->pvars, link) action(each);
    } else {
        FS_TRY(pvar_from(session, handle, &each));
        action(each);
    }
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_T_pvar_start);
int PMPI_T_pvar_start(MPI_T_pvar_session session, MPI_T_pvar_handle handle) {
    return FS_TOOL_CALL(on_one_or_all(session, handle, start));
}

FS_PROFILED(MPI_T_pvar_stop);
int PMPI_T_pvar_stop(MPI_T_pvar_session session, MPI_T_pvar_handle handle) {
    return FS_TOOL_CALL(on_one_or_all(session, handle, stop));
}

FS_PROFILED(MPI_T_pvar_reset);
int PMPI_T_pvar_reset(MPI_T_pvar_session session, MPI_T_pvar_handle handle) {
    return FS_TOOL_CALL(on_one_or_all(session, handle, reset));
}

static int read_values(MPI_T_pvar_session session, MPI_T_pvar_handle handle, value *values,
                       bool resets) {
    pvar *found;
    FS_TRY(pvar_from(session, handle, &found));
    FS_TRY(fs_tool_check(values));
    for (int i = 0; i < found->counter.length; i++)
        values[i] = found->offsets[i] + moving_part(found, i);
    if (resets) reset(found);
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_T_pvar_read);
int PMPI_T_pvar_read(MPI_T_pvar_session session, MPI_T_pvar_handle handle, void *buffer) {
    return FS_TOOL_CALL(read_values(session, handle, buffer, false));
}

FS_PROFILED(MPI_T_pvar_readreset);
int PMPI_T_pvar_readreset(MPI_T_pvar_session session, MPI_T_pvar_handle handle, void *buffer) {
    return FS_TOOL_CALL(read_values(session, handle, buffer, true));
}

static int write_values(MPI_T_pvar_session session, MPI_T_pvar_handle handle, const value *values) {
    pvar *found;
    FS_TRY(pvar_from(session, handle, &found));
    FS_TRY(fs_tool_check(values));
    for (int i = 0; i < found->counter.length; i++)
        found->offsets[i] = values[i] - moving_part(found, i);
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_T_pvar_write);
int PMPI_T_pvar_write(MPI_T_pvar_session session, MPI_T_pvar_handle handle, const void *buffer) {
    return FS_TOOL_CALL(write_values(session, handle, buffer));
}

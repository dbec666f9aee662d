#include "mpi/env/session.h"

#include "boot/boot.h"
#include "check/check.h"
#include "comm/p2p/buffered.h"
#include "mpi/attribute/attribute.h"
#include "mpi/comm/comm.h"
#include "mpi/comm/group.h"
#include "mpi/env/runtime.h"
#include "mpi/error/errhandler.h"
#include "mpi/info/info.h"
#include "mpi/text.h"

#include <stdio.h>

// The object behind a session's handle is the info that MPI_Session_get_info reports.

enum { PSET_WORLD, PSET_SELF, PSETS };
static const char *const pset_names[PSETS] = {"mpi://WORLD", "mpi://SELF"};

int fs_session_check(MPI_Session handle) {
    return fs_handle_find(FS_KIND_SESSION, handle) ? MPI_SUCCESS
                                                   : fs_handle_invalid(FS_KIND_SESSION, handle);
}

static int thread_level_in(const fs_info *hints, int *out) {
    static const int levels[] = {MPI_THREAD_MULTIPLE, MPI_THREAD_SERIALIZED, MPI_THREAD_FUNNELED,
                                 MPI_THREAD_SINGLE};
    const char *asked = fs_info_get(hints, "thread_level");
    for (size_t i = 0; i < FS_LENGTH(levels); i++) {
        if (asked && !fs_text_matches(asked, fs_thread_level_name(levels[i]))) continue;
        *out = levels[i];
        return MPI_SUCCESS;
    }
    return fs_error(MPI_ERR_INFO_VALUE, "\"%s\" is not a thread level", asked);
}

static int init(MPI_Info info, MPI_Errhandler errhandler, MPI_Session *session) {
    const fs_info *hints;
    int level;
    FS_TRY(fs_errhandler_check(errhandler, FS_KIND_SESSION));
    FS_TRY(fs_info_from(info, &hints));
    FS_CHECK_POINTER(session);
    FS_TRY(thread_level_in(hints, &level));
    FS_TRY(fs_runtime_acquire_locally());
    if (level == MPI_THREAD_MULTIPLE) fs_check_expect_threads();

    fs_info *granted = fs_info_create();
    fs_info_set(granted, "thread_level", fs_thread_level_name(level));
    fs_info_set(granted, "mpi_memory_alloc_kinds", "mpi,system");
    *session = fs_handle_create(FS_KIND_SESSION, granted);
    fs_errhandler_install(fs_attributes_of(*session), errhandler);
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Session_init);
int PMPI_Session_init(MPI_Info info, MPI_Errhandler errhandler, MPI_Session *session) {
    return FS_CALL(errhandler, init(info, errhandler, session));
}

static int finalize(MPI_Session *session) {
    FS_CHECK_POINTER(session);
    FS_TRY(fs_session_check(*session));
    fs_buffered_close(*session);
    FS_TRY(fs_runtime_release());
    fs_errhandler_install(fs_attributes_of(*session), NULL);
    fs_info_destroy(fs_handle_find(FS_KIND_SESSION, *session));
    fs_handle_destroy(*session);
    *session = MPI_SESSION_NULL;
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Session_finalize);
int PMPI_Session_finalize(MPI_Session *session) {
    MPI_Session owner = session ? *session : MPI_SESSION_NULL;
    return FS_CALL(owner, finalize(session));
}

static int get_info(MPI_Session session, MPI_Info *info_used) {
    FS_TRY(fs_session_check(session));
    FS_CHECK_POINTER(info_used);
    *info_used = fs_info_handle(fs_info_copy(fs_handle_find(FS_KIND_SESSION, session)));
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Session_get_info);
int PMPI_Session_get_info(MPI_Session session, MPI_Info *info_used) {
    return FS_CALL(session, get_info(session, info_used));
}

// ---- Process sets

static int count_psets(MPI_Session session, MPI_Info info, int *npset_names) {
    const fs_info *hints;
    FS_TRY(fs_session_check(session));
    FS_TRY(fs_info_from(info, &hints));
    FS_CHECK_POINTER(npset_names);
    *npset_names = PSETS;
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Session_get_num_psets);
int PMPI_Session_get_num_psets(MPI_Session session, MPI_Info info, int *npset_names) {
    return FS_CALL(session, count_psets(session, info, npset_names));
}

static int name_pset(MPI_Session session, MPI_Info info, int n, int *pset_len, char *pset_name) {
    int count;
    FS_TRY(count_psets(session, info, &count));
    if (n < 0 || n >= count)
        return fs_error(MPI_ERR_ARG, "there is no process set %d among %d", n, count);
    FS_CHECK_POINTER(pset_len);
    if (*pset_len) FS_CHECK_POINTER(pset_name);
    fs_string_offer(pset_names[n], pset_name, pset_len);
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Session_get_nth_pset);
int PMPI_Session_get_nth_pset(MPI_Session session, MPI_Info info, int n, int *pset_len,
                              char *pset_name) {
    return FS_CALL(session, name_pset(session, info, n, pset_len, pset_name));
}

// A process set is a range of the job's ranks.
static int find_pset(MPI_Session session, const char *pset_name, int *first, int *size) {
    FS_TRY(fs_session_check(session));
    FS_CHECK_POINTER(pset_name);
    bool world = fs_text_matches(pset_name, pset_names[PSET_WORLD]);
    if (!world && !fs_text_matches(pset_name, pset_names[PSET_SELF]))
        return fs_error(MPI_ERR_ARG, "\"%s\" is not a process set; the choices are %s and %s",
                        pset_name, pset_names[PSET_WORLD], pset_names[PSET_SELF]);
    *first = world ? 0 : fs_job.rank;
    *size = world ? fs_job.size : 1;
    return MPI_SUCCESS;
}

static int describe_pset(MPI_Session session, const char *pset_name, MPI_Info *info) {
    int first, size;
    FS_TRY(find_pset(session, pset_name, &first, &size));
    FS_CHECK_POINTER(info);
    char text[16];
    snprintf(text, sizeof text, "%d", size);
    fs_info *facts = fs_info_create();
    fs_info_set(facts, "mpi_size", text);
    *info = fs_info_handle(facts);
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Session_get_pset_info);
int PMPI_Session_get_pset_info(MPI_Session session, const char *pset_name, MPI_Info *info) {
    return FS_CALL(session, describe_pset(session, pset_name, info));
}

static int group_of_pset(MPI_Session session, const char *pset_name, MPI_Group *newgroup) {
    int first, size;
    FS_TRY(find_pset(session, pset_name, &first, &size));
    FS_CHECK_POINTER(newgroup);
    fs_group *group = fs_group_range(first, 1, size);
    group->session = session;
    *newgroup = fs_group_handle(group);
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Group_from_session_pset);
int PMPI_Group_from_session_pset(MPI_Session session, const char *pset_name, MPI_Group *newgroup) {
    return FS_CALL(session, group_of_pset(session, pset_name, newgroup));
}

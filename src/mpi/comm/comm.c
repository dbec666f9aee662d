// Communicators: their handles, what can be asked of them, and their end.
#include "mpi/comm/comm.h"

#include "comm/coll.h"
#include "comm/p2p/buffered.h"
#include "core/settings.h"
#include "mpi/api.h"
#include "mpi/attribute/attribute.h"
#include "mpi/comm/group.h"
#include "mpi/info/info.h"

MPI_Comm fs_comm_handle(fs_comm *comm, MPI_Comm parent) {
    if (!comm) return MPI_COMM_NULL;
    if (fs_wait_observer) comm->made_at = fs_find_caller(0);
    MPI_Comm handle = fs_handle_create(FS_KIND_COMM, comm);
    if (parent != MPI_COMM_NULL) fs_errhandler_inherit(parent, handle);
    return handle;
}

// ---- The end

static int freeable_from(const MPI_Comm *comm, fs_comm **out) {
    FS_CHECK_POINTER(comm);
    FS_TRY(fs_comm_from(*comm, out));
    if (*comm != MPI_COMM_WORLD && *comm != MPI_COMM_SELF) return MPI_SUCCESS;
    return fs_error(MPI_ERR_COMM, "a predefined communicator cannot be freed");
}

int fs_comm_handle_free(MPI_Comm *handle) {
    fs_comm *comm;
    FS_TRY(freeable_from(handle, &comm));
    FS_TRY(fs_attributes_clear(*handle));
    fs_buffered_close(*handle);
    fs_handle_destroy(*handle);
    fs_comm_release(comm);
    *handle = MPI_COMM_NULL;
    return MPI_SUCCESS;
}

static int disconnect(MPI_Comm *handle) {
    fs_comm *comm;
    FS_TRY(freeable_from(handle, &comm));
    FS_TRY(fs_coll_barrier(comm));
    return fs_comm_handle_free(handle);
}

FS_PROFILED(MPI_Comm_free);
int PMPI_Comm_free(MPI_Comm *comm) {
    MPI_Comm owner = comm ? *comm : FS_NO_OWNER;
    return FS_CALL(owner, fs_comm_handle_free(comm));
}

FS_PROFILED(MPI_Comm_disconnect);
int PMPI_Comm_disconnect(MPI_Comm *comm) {
    MPI_Comm owner = comm ? *comm : FS_NO_OWNER;
    return FS_CALL(owner, disconnect(comm));
}

// ---- Questions

typedef enum { RANK, SIZE, REMOTE_SIZE, IS_INTER } question;

static inline int answer(question asked, MPI_Comm handle, int *result) {
    fs_comm *comm;
    FS_TRY(asked == REMOTE_SIZE ? fs_intercomm_from(handle, &comm) : fs_comm_from(handle, &comm));
    FS_CHECK_POINTER(result);
    switch (asked) {
    case RANK: *result = comm->rank; break;
    case SIZE: *result = comm->size; break;
    case REMOTE_SIZE: *result = comm->peers->size; break;
    case IS_INTER: *result = comm->remote_group != NULL;
    }
    return MPI_SUCCESS;
}

static int get_group(MPI_Comm handle, bool remote, MPI_Group *group) {
    fs_comm *comm;
    FS_TRY(remote ? fs_intercomm_from(handle, &comm) : fs_comm_from(handle, &comm));
    FS_CHECK_POINTER(group);
    *group = fs_group_handle(fs_group_retain(remote ? comm->peers : comm->group));
    return MPI_SUCCESS;
}

static int compare(MPI_Comm comm1, MPI_Comm comm2, int *result) {
    fs_comm *a, *b;
    FS_TRY(fs_comm_from(comm1, &a));
    FS_TRY(fs_comm_from(comm2, &b));
    FS_CHECK_POINTER(result);
    *result = fs_comm_compare(a, b);
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Comm_rank);
int PMPI_Comm_rank(MPI_Comm comm, int *rank) { return FS_CALL(comm, answer(RANK, comm, rank)); }

FS_PROFILED(MPI_Comm_size);
int PMPI_Comm_size(MPI_Comm comm, int *size) { return FS_CALL(comm, answer(SIZE, comm, size)); }

FS_PROFILED(MPI_Comm_remote_size);
int PMPI_Comm_remote_size(MPI_Comm comm, int *size) {
    return FS_CALL(comm, answer(REMOTE_SIZE, comm, size));
}

FS_PROFILED(MPI_Comm_test_inter);
int PMPI_Comm_test_inter(MPI_Comm comm, int *flag) {
    return FS_CALL(comm, answer(IS_INTER, comm, flag));
}

FS_PROFILED(MPI_Comm_group);
int PMPI_Comm_group(MPI_Comm comm, MPI_Group *group) {
    return FS_CALL(comm, get_group(comm, false, group));
}

FS_PROFILED(MPI_Comm_remote_group);
int PMPI_Comm_remote_group(MPI_Comm comm, MPI_Group *group) {
    return FS_CALL(comm, get_group(comm, true, group));
}

FS_PROFILED(MPI_Comm_compare);
int PMPI_Comm_compare(MPI_Comm comm1, MPI_Comm comm2, int *result) {
    return FS_CALL(comm1, compare(comm1, comm2, result));
}

// ---- Hints. Matching costs the same without these assertions, so they are only remembered.

static const char *const assertions[] = {
    "mpi_assert_no_any_tag",
    "mpi_assert_no_any_source",
    "mpi_assert_exact_length",
    "mpi_assert_allow_overtaking",
    "mpi_assert_strict_persistent_collective_ordering",
};

void fs_comm_apply_hints(fs_comm *comm, const fs_info *info) {
    for (size_t i = 0; i < FS_LENGTH(assertions); i++) {
        const char *text = fs_info_get(info, assertions[i]);
        bool value;
        if (!text || !fs_parse_bool(text, &value)) continue;
        if (!comm->hints) comm->hints = fs_info_create();
        fs_info_set(comm->hints, assertions[i], value ? "true" : "false");
    }
}

static int set_info(MPI_Comm handle, MPI_Info info) {
    fs_comm *comm;
    const fs_info *hints;
    FS_TRY(fs_comm_from(handle, &comm));
    FS_TRY(fs_info_from(info, &hints));
    fs_comm_apply_hints(comm, hints);
    return MPI_SUCCESS;
}

static int get_info(MPI_Comm handle, MPI_Info *info_used) {
    fs_comm *comm;
    FS_TRY(fs_comm_from(handle, &comm));
    FS_CHECK_POINTER(info_used);
    fs_info *used = fs_info_copy(comm->hints);
    for (size_t i = 0; i < FS_LENGTH(assertions); i++)
        if (!fs_info_get(used, assertions[i])) fs_info_set(used, assertions[i], "false");
    fs_info_set(used, "mpi_memory_alloc_kinds", "mpi,system");
    *info_used = fs_info_handle(used);
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Comm_set_info);
int PMPI_Comm_set_info(MPI_Comm comm, MPI_Info info) { return FS_CALL(comm, set_info(comm, info)); }

FS_PROFILED(MPI_Comm_get_info);
int PMPI_Comm_get_info(MPI_Comm comm, MPI_Info *info_used) {
    return FS_CALL(comm, get_info(comm, info_used));
}

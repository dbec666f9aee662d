// Making communicators.
#include "check/check.h"
#include "comm/coll/schedule.h"
#include "mpi/attribute/attribute.h"
#include "mpi/comm/comm.h"
#include "mpi/comm/group.h"
#include "mpi/env/runtime.h"
#include "mpi/info/info.h"
#include "mpi/p2p/request.h"

static int check_tag(int tag) {
    return tag >= 0 ? MPI_SUCCESS : fs_error(MPI_ERR_TAG, "the tag %d is negative", tag);
}

static int check_leader(const fs_group *group, int leader, const char *which) {
    if (leader >= 0 && leader < group->size) return MPI_SUCCESS;
    return fs_error(MPI_ERR_RANK, "the %s leader %d is not among the %d ranks", which, leader,
                    group->size);
}

// ---- Duplicates

// Takes over `copy`.
static int adopt_duplicate(fs_comm *copy, MPI_Comm parent, const fs_info *hints, MPI_Comm *out) {
    fs_comm_apply_hints(copy, hints);
    *out = fs_comm_handle(copy, parent);
    int status = fs_attributes_copy(parent, *out);
    if (status == MPI_SUCCESS) return MPI_SUCCESS;
    fs_comm_handle_free(out);
    *out = MPI_COMM_NULL;
    return status;
}

static int duplicate(MPI_Comm handle, MPI_Info info, MPI_Comm *newcomm) {
    fs_comm *comm, *copy;
    const fs_info *hints;
    FS_TRY(fs_comm_from(handle, &comm));
    FS_TRY(fs_info_from(info, &hints));
    FS_CHECK_POINTER(newcomm);
    FS_TRY(fs_comm_dup(comm, &copy));
    return adopt_duplicate(copy, handle, hints, newcomm);
}

static int start_duplicate(MPI_Comm handle, MPI_Info info, MPI_Comm *newcomm,
                           MPI_Request *request) {
    fs_comm *comm, *copy;
    const fs_info *hints;
    FS_TRY(fs_comm_from(handle, &comm));
    FS_TRY(fs_info_from(info, &hints));
    FS_CHECK_POINTER(newcomm);
    FS_CHECK_POINTER(request);
    fs_schedule *schedule = fs_comm_plan_dup(comm, &copy);
    fs_schedule_hold(schedule, copy);
    fs_request *made;
    int status = fs_schedule_request(schedule, &made);
    if (status != MPI_SUCCESS) {
        fs_comm_release(copy);
        return status;
    }
    // If a callback fails, the other ranks still need this one's steps.
    status = adopt_duplicate(copy, handle, hints, newcomm);
    if (status == MPI_SUCCESS)
        *request = fs_request_handle(made, handle);
    else
        fs_request_free(made);
    return status;
}

FS_PROFILED(MPI_Comm_dup);
int PMPI_Comm_dup(MPI_Comm comm, MPI_Comm *newcomm) {
    return FS_CALL(comm, duplicate(comm, MPI_INFO_NULL, newcomm));
}

FS_PROFILED(MPI_Comm_dup_with_info);
int PMPI_Comm_dup_with_info(MPI_Comm comm, MPI_Info info, MPI_Comm *newcomm) {
    return FS_CALL(comm, duplicate(comm, info, newcomm));
}

FS_PROFILED(MPI_Comm_idup);
int PMPI_Comm_idup(MPI_Comm comm, MPI_Comm *newcomm, MPI_Request *request) {
    return FS_CALL(comm, start_duplicate(comm, MPI_INFO_NULL, newcomm, request));
}

FS_PROFILED(MPI_Comm_idup_with_info);
int PMPI_Comm_idup_with_info(MPI_Comm comm, MPI_Info info, MPI_Comm *newcomm,
                             MPI_Request *request) {
    return FS_CALL(comm, start_duplicate(comm, info, newcomm, request));
}

// ---- Parts

static int split(MPI_Comm handle, int color, int key, MPI_Comm *newcomm) {
    fs_comm *comm, *part;
    FS_TRY(fs_comm_from(handle, &comm));
    FS_CHECK_POINTER(newcomm);
    if (color < 0 && color != MPI_UNDEFINED)
        return fs_error(MPI_ERR_ARG, "the color %d is negative", color);
    FS_TRY(fs_comm_split(comm, color, key, &part));
    if (fs_check_is_on) fs_check_synchronised(comm);
    *newcomm = fs_comm_handle(part, handle);
    return MPI_SUCCESS;
}

static int subgroup_from(const fs_comm *comm, MPI_Group handle, fs_group **out) {
    FS_TRY(fs_group_from(handle, out));
    int strangers = (*out)->size - fs_group_overlap(*out, comm->group);
    if (strangers == 0) return MPI_SUCCESS;
    return fs_error(MPI_ERR_GROUP, "%d of the group's members are not in the communicator",
                    strangers);
}

static int create(MPI_Comm handle, MPI_Group members, MPI_Comm *newcomm) {
    fs_comm *comm, *part;
    fs_group *group;
    FS_TRY(fs_comm_from(handle, &comm));
    FS_TRY(subgroup_from(comm, members, &group));
    FS_CHECK_POINTER(newcomm);
    FS_TRY(fs_comm_create(comm, group, &part));
    *newcomm = fs_comm_handle(part, handle);
    return MPI_SUCCESS;
}

static int create_group(MPI_Comm handle, MPI_Group members, int tag, MPI_Comm *newcomm) {
    fs_comm *comm, *part = NULL;
    fs_group *group;
    FS_TRY(fs_intracomm_from(handle, &comm));
    FS_TRY(subgroup_from(comm, members, &group));
    FS_TRY(check_tag(tag));
    FS_CHECK_POINTER(newcomm);
    if (group->rank != MPI_UNDEFINED) FS_TRY(fs_comm_create_group(comm, group, tag, &part));
    *newcomm = fs_comm_handle(part, handle);
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Comm_split);
int PMPI_Comm_split(MPI_Comm comm, int color, int key, MPI_Comm *newcomm) {
    return FS_CALL(comm, split(comm, color, key, newcomm));
}

FS_PROFILED(MPI_Comm_create);
int PMPI_Comm_create(MPI_Comm comm, MPI_Group group, MPI_Comm *newcomm) {
    return FS_CALL(comm, create(comm, group, newcomm));
}

FS_PROFILED(MPI_Comm_create_group);
int PMPI_Comm_create_group(MPI_Comm comm, MPI_Group group, int tag, MPI_Comm *newcomm) {
    return FS_CALL(comm, create_group(comm, group, tag, newcomm));
}

// ---- Intercommunicators

static int join_groups(MPI_Comm local_comm, int local_leader, MPI_Comm peer_comm, int remote_leader,
                       int tag, MPI_Comm *newintercomm) {
    fs_comm *local, *bridge = NULL, *inter;
    FS_TRY(fs_intracomm_from(local_comm, &local));
    FS_TRY(check_leader(local->group, local_leader, "local"));
    FS_CHECK_POINTER(newintercomm);
    if (local->rank == local_leader) {
        FS_TRY(fs_comm_from(peer_comm, &bridge));
        FS_TRY(check_leader(bridge->peers, remote_leader, "remote"));
        FS_TRY(check_tag(tag));
    }
    FS_TRY(fs_comm_connect(local, local_leader, bridge, remote_leader, tag, &inter));
    *newintercomm = fs_comm_handle(inter, local_comm);
    return MPI_SUCCESS;
}

static int merge(MPI_Comm intercomm, int high, MPI_Comm *newintracomm) {
    fs_comm *inter, *merged;
    FS_TRY(fs_intercomm_from(intercomm, &inter));
    FS_CHECK_POINTER(newintracomm);
    FS_TRY(fs_comm_merge(inter, high != 0, &merged));
    *newintracomm = fs_comm_handle(merged, intercomm);
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Intercomm_create);
int PMPI_Intercomm_create(MPI_Comm local_comm, int local_leader, MPI_Comm peer_comm,
                          int remote_leader, int tag, MPI_Comm *newintercomm) {
    return FS_CALL(local_comm, join_groups(local_comm, local_leader, peer_comm, remote_leader, tag,
                                           newintercomm));
}

FS_PROFILED(MPI_Intercomm_merge);
int PMPI_Intercomm_merge(MPI_Comm intercomm, int high, MPI_Comm *newintracomm) {
    return FS_CALL(intercomm, merge(intercomm, high, newintracomm));
}

// ---- From groups alone

typedef struct {
    const char *label;
    MPI_Info info;
    MPI_Errhandler errhandler;
} creation_arguments;

// `remote` is NULL for an intracommunicator.
static int found(fs_group *local, fs_group *remote, const creation_arguments *terms,
                 MPI_Comm *newcomm) {
    const fs_info *hints;
    FS_TRY(fs_runtime_check());
    FS_TRY(fs_check_pointer(terms->label, "stringtag"));
    if (strnlen(terms->label, MPI_MAX_STRINGTAG_LEN) == MPI_MAX_STRINGTAG_LEN)
        return fs_error(MPI_ERR_ARG, "stringtag has over %d characters", MPI_MAX_STRINGTAG_LEN - 1);
    FS_TRY(fs_info_from(terms->info, &hints));
    FS_CHECK_POINTER(newcomm);
    *newcomm = MPI_COMM_NULL;
    if (local->size == 0 || (remote && remote->size == 0)) return MPI_SUCCESS;
    if (local->rank == MPI_UNDEFINED)
        return fs_error(MPI_ERR_GROUP, "the calling process is not in the group");

    fs_comm *comm;
    FS_TRY(fs_comm_from_groups(local, remote, terms->label, &comm));
    fs_comm_apply_hints(comm, hints);
    *newcomm = fs_comm_handle(comm, MPI_COMM_NULL);
    int status = fs_errhandler_set(*newcomm, terms->errhandler);
    if (status != MPI_SUCCESS) fs_comm_handle_free(newcomm);
    return status;
}

static int from_group(MPI_Group members, const creation_arguments *terms, MPI_Comm *newcomm) {
    fs_group *group;
    FS_TRY(fs_group_from(members, &group));
    return found(group, NULL, terms, newcomm);
}

static int from_groups(MPI_Group local_group, int local_leader, MPI_Group remote_group,
                       int remote_leader, const creation_arguments *terms, MPI_Comm *newcomm) {
    fs_group *local, *remote;
    FS_TRY(fs_group_from(local_group, &local));
    FS_TRY(fs_group_from(remote_group, &remote));
    if (local->size > 0 && remote->size > 0) {
        FS_TRY(check_leader(local, local_leader, "local"));
        FS_TRY(check_leader(remote, remote_leader, "remote"));
    }
    int shared = fs_group_overlap(local, remote);
    if (shared) return fs_error(MPI_ERR_GROUP, "the two groups share %d processes", shared);
    return found(local, remote, terms, newcomm);
}

FS_PROFILED(MPI_Comm_create_from_group);
int PMPI_Comm_create_from_group(MPI_Group group, const char *stringtag, MPI_Info info,
                                MPI_Errhandler errhandler, MPI_Comm *newcomm) {
    creation_arguments terms = {stringtag, info, errhandler};
    return FS_CALL(errhandler, from_group(group, &terms, newcomm));
}

FS_PROFILED(MPI_Intercomm_create_from_groups);
int PMPI_Intercomm_create_from_groups(MPI_Group local_group, int local_leader,
                                      MPI_Group remote_group, int remote_leader,
                                      const char *stringtag, MPI_Info info,
                                      MPI_Errhandler errhandler, MPI_Comm *newintercomm) {
    creation_arguments terms = {stringtag, info, errhandler};
    return FS_CALL(errhandler, from_groups(local_group, local_leader, remote_group, remote_leader,
                                           &terms, newintercomm));
}

// Making communicators. One member invents the context and tells the others, so there is no shared
// pool to agree on, and threads that make communicators at once cannot get in each other's way.
#include "comm/comm.h"

#include "comm/coll.h"
#include "comm/coll/algorithms.h"
#include "core/error.h"

#include <stdlib.h>

// Runs the schedule that gives `made` its context.
static int finish(fs_schedule *schedule, fs_comm *made, fs_comm **out) {
    int status = fs_schedule_run(schedule);
    if (status == MPI_SUCCESS)
        *out = made;
    else
        fs_comm_release(made);
    return status;
}

// Of two disjoint groups, exactly one comes first.
static bool comes_first(const fs_group *group, const fs_group *other) {
    return fs_group_world_rank(group, 0) < fs_group_world_rank(other, 0);
}

// The leaders swap `mine`, and each passes what it got on to its team.
static void plan_swap(const fs_team *team, int leader, int remote_world_rank, fs_buffer mine,
                      fs_buffer theirs) {
    if (team->rank == leader) {
        fs_schedule_receive(team->schedule, remote_world_rank, theirs);
        fs_schedule_send(team->schedule, remote_world_rank, mine);
        fs_schedule_fence(team->schedule);
    }
    fs_team_bcast(team, theirs, leader);
}

// Gives all members of one group, or of two, the same new context.
static void plan_context(fs_schedule *schedule, const fs_group *group, const fs_group *remote,
                         uint64_t *context) {
    fs_team team = fs_team_of(schedule, group);
    fs_buffer buffer = fs_buffer_of_bytes(context, sizeof *context);
    if (team.rank == 0 && (!remote || comes_first(group, remote))) {
        *context = fs_context_create();
        if (remote) fs_schedule_send(schedule, fs_group_world_rank(remote, 0), buffer);
    } else if (team.rank == 0) {
        fs_schedule_receive(schedule, fs_group_world_rank(remote, 0), buffer);
        fs_schedule_fence(schedule);
    }
    fs_team_bcast(&team, buffer, 0);
}

static int create_among(fs_schedule *schedule, fs_group *group, fs_group *remote, fs_comm **out) {
    fs_comm *made = fs_comm_assemble(group, remote, 0);
    plan_context(schedule, group, remote, &made->context);
    return finish(schedule, made, out);
}

fs_schedule *fs_comm_plan_dup(fs_comm *comm, fs_comm **out) {
    fs_comm *copy = *out = fs_comm_assemble(comm->group, comm->remote_group, 0);
    copy->topology = comm->topology;
    if (copy->topology) copy->topology->references++;
    fs_schedule *schedule = fs_schedule_next(comm);
    plan_context(schedule, comm->group, comm->remote_group, &copy->context);
    return schedule;
}

int fs_comm_dup(fs_comm *comm, fs_comm **out) {
    fs_comm *copy;
    fs_schedule *schedule = fs_comm_plan_dup(comm, &copy);
    return finish(schedule, copy, out);
}

int fs_comm_create_group(const fs_comm *parent, fs_group *group, int tag, fs_comm **out) {
    return create_among(fs_schedule_create(parent->context + FS_LANE_CREATION, tag), group, NULL,
                        out);
}

int fs_comm_from_groups(fs_group *local, fs_group *remote, const char *label, fs_comm **out) {
    fs_schedule *schedule = fs_schedule_create(fs_context_of_label(label) + FS_LANE_CREATION, 0);
    return create_among(schedule, local, remote, out);
}

// ---- Splitting

typedef struct {
    uint64_t context; // the one to use, should this rank turn out to be first
    int colour, key;
} split_entry;

static int compare_keys(const void *a, const void *b, void *entries) {
    int rank_a = *(const int *)a, rank_b = *(const int *)b;
    int key_a = ((split_entry *)entries)[rank_a].key, key_b = ((split_entry *)entries)[rank_b].key;
    return key_a != key_b ? (key_a > key_b) - (key_a < key_b) : rank_a - rank_b;
}

// The members that chose `colour`, in order of key; and the first one's context, if there is one.
static fs_group *tally(const fs_group *group, split_entry *entries, int colour, uint64_t *context) {
    int *ranks = fs_allocate((size_t)group->size * sizeof *ranks), count = 0;
    for (int rank = 0; rank < group->size; rank++)
        if (entries[rank].colour == colour) ranks[count++] = rank;
    qsort_r(ranks, (size_t)count, sizeof *ranks, compare_keys, entries);
    if (count > 0) *context = entries[ranks[0]].context;
    fs_group *chosen = fs_group_include(group, ranks, count);
    free(ranks);
    return chosen;
}

// `entries` holds the local group's, then the remote group's.
static fs_comm *assemble_colour(const fs_comm *comm, split_entry *entries, int colour) {
    uint64_t context = 0, remote_context = 0;
    fs_group *group = tally(comm->group, entries, colour, &context), *remote = NULL;
    if (comm->remote_group)
        remote = tally(comm->remote_group, entries + comm->size, colour, &remote_context);
    fs_comm *made = NULL;
    if (!remote || remote->size > 0)
        made = fs_comm_assemble(group, remote, FS_MAX(context, remote_context));
    fs_group_release(group);
    if (remote) fs_group_release(remote);
    return made;
}

int fs_comm_split(fs_comm *comm, int colour, int key, fs_comm **out) {
    size_t local = (size_t)comm->size, remote = comm->remote_group ? (size_t)comm->peers->size : 0;
    split_entry *entries = fs_allocate_zeroed(local + remote, sizeof *entries);
    entries[comm->rank] = (split_entry){fs_context_create(), colour, key};

    fs_team team = fs_team_of(fs_schedule_next(comm), comm->group);
    fs_team_allgather(&team, &(fs_blocks){.first = fs_buffer_of_bytes(entries, sizeof *entries)});
    if (remote)
        plan_swap(&team, 0, fs_group_world_rank(comm->remote_group, 0),
                  fs_buffer_of_bytes(entries, local * sizeof *entries),
                  fs_buffer_of_bytes(entries + local, remote * sizeof *entries));
    int status = fs_schedule_run(team.schedule);
    if (status == MPI_SUCCESS)
        *out = colour == MPI_UNDEFINED ? NULL : assemble_colour(comm, entries, colour);
    free(entries);
    return status;
}

int fs_comm_create(fs_comm *comm, fs_group *group, fs_comm **out) {
    bool is_member = group->rank != MPI_UNDEFINED;
    if (comm->remote_group)
        return fs_comm_split(comm, is_member ? 0 : MPI_UNDEFINED, group->rank, out);
    fs_schedule *schedule = fs_schedule_next(comm); // every rank takes the tag
    if (is_member) return create_among(schedule, group, NULL, out);
    *out = NULL;
    return fs_schedule_run(schedule);
}

// ---- Intercommunicators

int fs_comm_merge(fs_comm *inter, bool high, fs_comm **out) {
    uint64_t context = 0;
    bool remote_high = false;
    fs_team team = fs_team_of(fs_schedule_next(inter), inter->group);
    plan_swap(&team, 0, fs_group_world_rank(inter->remote_group, 0),
              fs_buffer_of_bytes(&high, sizeof high),
              fs_buffer_of_bytes(&remote_high, sizeof remote_high));
    plan_context(team.schedule, inter->group, inter->remote_group, &context);
    FS_TRY(fs_schedule_run(team.schedule));

    bool first = high == remote_high ? comes_first(inter->group, inter->remote_group) : !high;
    fs_group *all = first ? fs_group_union(inter->group, inter->remote_group)
                          : fs_group_union(inter->remote_group, inter->group);
    all->session = inter->group->session;
    *out = fs_comm_assemble(all, NULL, context);
    fs_group_release(all);
    return MPI_SUCCESS;
}

// What joins two communicators that are becoming an intercommunicator.
typedef struct {
    fs_comm *local;
    int leader;
    // Only the leader knows these.
    uint64_t context;
    int remote_world_rank, tag;
} bridge_ends;

static int swap_across(const bridge_ends *way, fs_buffer mine, void *theirs, size_t bytes) {
    if (way->local->rank == way->leader) {
        fs_schedule *schedule = fs_schedule_create(way->context, way->tag);
        fs_schedule_receive(schedule, way->remote_world_rank, fs_buffer_of_bytes(theirs, bytes));
        fs_schedule_send(schedule, way->remote_world_rank, mine);
        FS_TRY(fs_schedule_run(schedule));
    }
    return fs_coll_bcast_bytes(way->local, theirs, bytes, way->leader);
}

static int swap_groups(const bridge_ends *way, int remote_size, fs_group **out) {
    size_t bytes = (size_t)way->local->size * sizeof(int);
    size_t remote_bytes = (size_t)remote_size * sizeof(int);
    int *mine = fs_allocate(bytes), *theirs = fs_allocate(remote_bytes);
    for (int rank = 0; rank < way->local->size; rank++)
        mine[rank] = fs_group_world_rank(way->local->group, rank);
    int status = swap_across(way, fs_buffer_of_bytes(mine, bytes), theirs, remote_bytes);
    free(mine);
    if (status == MPI_SUCCESS)
        *out = fs_group_adopt(theirs, remote_size);
    else
        free(theirs);
    return status;
}

int fs_comm_connect(fs_comm *local, int leader, const fs_comm *bridge, int remote_leader, int tag,
                    fs_comm **out) {
    bridge_ends way = {.local = local, .leader = leader, .tag = tag};
    if (local->rank == leader) {
        way.context = bridge->context + FS_LANE_BRIDGE;
        way.remote_world_rank = fs_group_world_rank(bridge->peers, remote_leader);
    }
    int remote_size = 0;
    FS_TRY(swap_across(&way, fs_buffer_of_bytes(&local->size, sizeof local->size), &remote_size,
                       sizeof remote_size));
    fs_group *remote;
    FS_TRY(swap_groups(&way, remote_size, &remote));
    remote->session = local->group->session;

    // Each leader proposes a context, and the larger wins.
    uint64_t mine = fs_context_create(), theirs = 0;
    int shared = fs_group_overlap(local->group, remote);
    int status = shared ? fs_error(MPI_ERR_COMM, "the two groups share %d processes", shared)
                        : fs_coll_bcast_bytes(local, &mine, sizeof mine, leader);
    if (status == MPI_SUCCESS)
        status = swap_across(&way, fs_buffer_of_bytes(&mine, sizeof mine), &theirs, sizeof theirs);
    if (status == MPI_SUCCESS) *out = fs_comm_assemble(local->group, remote, FS_MAX(mine, theirs));
    fs_group_release(remote);
    return status;
}

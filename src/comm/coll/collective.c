#include "comm/coll/collective.h"

#include "comm/coll.h"
#include "comm/coll/segment.h"

static int world_rank_of(const fs_team *team, int neighbour) {
    return neighbour == MPI_PROC_NULL ? neighbour : fs_group_world_rank(team->group, neighbour);
}

// What goes down an axis of a grid arrives from above. In a ring of one or two, both neighbours are
// the same rank and only their order tells the blocks apart, so each pair of receives is swapped.
static void plan_neighbours(const fs_collective *call, const fs_team *team) {
    const fs_topology *topology = call->comm->topology;
    for (int i = 0; i < topology->sources.count; i++) {
        int block = topology->kind == MPI_CART ? i ^ 1 : i;
        fs_schedule_receive(team->schedule, world_rank_of(team, topology->sources.ranks[block]),
                            fs_block(&call->input, block));
    }
    for (int i = 0; i < topology->destinations.count; i++)
        fs_schedule_send(team->schedule, world_rank_of(team, topology->destinations.ranks[i]),
                         fs_block(&call->output, call->kind == FS_NEIGHBOUR_ALLTOALL ? i : 0));
}

static void plan_intra(const fs_collective *call, const fs_team *team) {
    fs_buffer output = call->output.first, input = call->input.first;
    switch (call->kind) {
    case FS_BARRIER: fs_team_barrier(team); break;
    case FS_BCAST: fs_team_bcast(team, input, call->root); break;
    case FS_GATHER: fs_team_gather(team, output, &call->input, call->root, !call->varying); break;
    case FS_SCATTER: fs_team_scatter(team, &call->output, input, call->root, !call->varying); break;
    case FS_ALLGATHER:
        fs_schedule_copy(team->schedule, fs_block(&call->input, team->rank), output);
        fs_team_allgather(team, &call->input);
        break;
    case FS_ALLTOALL:
        fs_team_alltoall(team, call->in_place ? NULL : &call->output, &call->input);
        break;
    case FS_REDUCE: fs_team_reduce(team, output, input, call->root); break;
    case FS_ALLREDUCE: fs_team_allreduce(team, output, input); break;
    case FS_REDUCE_SCATTER: fs_team_reduce_scatter(team, call->whole, &call->output, input); break;
    case FS_SCAN:
    case FS_EXSCAN: fs_team_scan(team, output, input, call->kind == FS_SCAN); break;
    case FS_NEIGHBOUR_ALLGATHER:
    case FS_NEIGHBOUR_ALLTOALL: plan_neighbours(call, team);
    }
}

static fs_schedule *plan(const fs_collective *call, fs_schedule *schedule) {
    fs_team team = fs_team_of(schedule, call->comm->group);
    *fs_schedule_reducer(schedule) = call->reducer;
    fs_reducer_retain(&call->reducer);
    if (call->comm->remote_group)
        fs_collective_plan_inter(call, &team);
    else
        plan_intra(call, &team);
    return schedule;
}

static bool fits_segment(const fs_collective *call) {
    return call->kind == FS_ALLREDUCE && call->reducer.kernel &&
           fs_buffer_bytes(&call->input.first) <= FS_COLL_SEGMENT_BYTES;
}

int fs_collective_run(const fs_collective *call) {
    if (fits_segment(call) && fs_coll_segment_serves(call->comm))
        return fs_coll_segment_allreduce(call->comm, &call->output.first, &call->input.first,
                                         call->reducer.kernel);
    if (call->kind == FS_BARRIER && fs_coll_segment_serves(call->comm))
        return fs_coll_segment_barrier(call->comm);
    return fs_schedule_run(plan(call, fs_schedule_next(call->comm)));
}

int fs_collective_request(const fs_collective *call, bool persistent, fs_request **out) {
    fs_schedule *schedule = persistent ? fs_schedule_next_persistent(call->comm)
                                       : fs_schedule_next_nonblocking(call->comm);
    return fs_schedule_request(plan(call, schedule), out);
}

int fs_coll_barrier(fs_comm *comm) {
    if (comm->segment) return fs_coll_segment_barrier(comm);
    return fs_collective_run(&(fs_collective){.kind = FS_BARRIER, .comm = comm});
}

int fs_coll_bcast_bytes(fs_comm *comm, void *data, size_t bytes, int root) {
    fs_team team = fs_team_of(fs_schedule_next(comm), comm->group);
    fs_team_bcast(&team, fs_buffer_of_bytes(data, bytes), root);
    return fs_schedule_run(team.schedule);
}

int fs_coll_allgather_bytes(fs_comm *comm, const void *mine, void *all, size_t bytes) {
    return fs_collective_run(&(fs_collective){.kind = FS_ALLGATHER,
                                              .comm = comm,
                                              .output.first = fs_buffer_of_bytes(mine, bytes),
                                              .input.first = fs_buffer_of_bytes(all, bytes)});
}

int fs_coll_allreduce_basic(fs_comm *comm, void *inout, size_t count, fs_datatype *basic,
                            fs_op op) {
    fs_buffer data = {(uintptr_t)inout, count, basic};
    return fs_collective_run(&(fs_collective){.kind = FS_ALLREDUCE,
                                              .comm = comm,
                                              .output.first = data,
                                              .input.first = data,
                                              .reducer = fs_reducer_of(op, basic)});
}

void fs_coll_finalize(void) {
    fs_coll_segments_finalize();
    fs_schedules_finalize();
}

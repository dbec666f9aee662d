// Collectives on an intercommunicator: each group runs an algorithm of its own, and its rank 0
// speaks for it. Blocks that belong to one rank go straight to the other group.
#include "comm/coll/collective.h"

static void swap_with_leader(const fs_team *local, const fs_team *remote, fs_buffer output,
                             fs_buffer input) {
    if (local->rank == 0) fs_team_exchange(remote, 0, output, 0, input);
}

// Returns the buffer that holds the result at rank 0.
static fs_buffer reduce_locally(const fs_team *local, fs_buffer mine) {
    fs_buffer sum = fs_schedule_scratch(local->schedule, local->rank ? 0 : mine.count, mine.type);
    fs_team_reduce(local, mine, sum, 0);
    return sum;
}

static void plan_as_root(const fs_collective *call, const fs_team *remote) {
    if (call->kind == FS_BCAST) fs_team_send(remote, 0, call->input.first);
    if (call->kind == FS_REDUCE) fs_team_receive(remote, 0, call->input.first);
    for (int rank = 0; rank < remote->size; rank++) {
        if (call->kind == FS_GATHER) fs_team_receive(remote, rank, fs_block(&call->input, rank));
        if (call->kind == FS_SCATTER) fs_team_send(remote, rank, fs_block(&call->output, rank));
    }
}

static void plan_facing_root(const fs_collective *call, const fs_team *local,
                             const fs_team *remote) {
    fs_buffer output = call->output.first, input = call->input.first;
    if (call->kind == FS_GATHER) {
        fs_team_send(remote, call->root, output);
    } else if (call->kind == FS_SCATTER) {
        fs_team_receive(remote, call->root, input);
    } else if (call->kind == FS_REDUCE) {
        fs_buffer sum = reduce_locally(local, output);
        if (local->rank == 0) fs_team_send(remote, call->root, sum);
    } else {
        if (local->rank == 0) fs_team_receive(remote, call->root, input);
        fs_team_fence(local);
        fs_team_bcast(local, input, 0);
    }
}

static void plan_barrier(const fs_team *local, const fs_team *remote) {
    fs_buffer nothing = fs_buffer_of_bytes(NULL, 0);
    fs_team_barrier(local);
    swap_with_leader(local, remote, nothing, nothing);
    fs_team_bcast(local, nothing, 0);
}

// Rank 0 collects the other group's blocks, packed, and broadcasts them.
static void plan_allgather(const fs_collective *call, const fs_team *local, const fs_team *remote) {
    size_t total = 0, position = 0;
    for (int rank = 0; rank < remote->size; rank++) total += fs_block_bytes(&call->input, rank);
    fs_buffer packed = fs_team_scratch_bytes(local, total);
    fs_team_send(remote, 0, call->output.first);
    for (int rank = 0; local->rank == 0 && rank < remote->size; rank++) {
        size_t bytes = fs_block_bytes(&call->input, rank);
        fs_team_receive(remote, rank, fs_buffer_part(packed, position, bytes));
        position += bytes;
    }
    fs_team_fence(local);
    fs_team_bcast(local, packed, 0);
    position = 0;
    for (int rank = 0; rank < remote->size; rank++) {
        size_t bytes = fs_block_bytes(&call->input, rank);
        fs_schedule_copy(local->schedule, fs_block(&call->input, rank),
                         fs_buffer_part(packed, position, bytes));
        position += bytes;
    }
}

static void plan_alltoall(const fs_collective *call, const fs_team *local, const fs_team *remote) {
    for (int i = 0; i < remote->size; i++) {
        int rank = (local->rank + i) % remote->size;
        fs_team_receive(remote, rank, fs_block(&call->input, rank));
        fs_team_send(remote, rank, fs_block(&call->output, rank));
    }
}

static void plan_reduce_scatter(const fs_collective *call, const fs_team *local,
                                const fs_team *remote) {
    fs_buffer sum = reduce_locally(local, call->whole);
    fs_buffer theirs = fs_schedule_scratch(local->schedule, sum.count, sum.type);
    swap_with_leader(local, remote, sum, theirs);
    fs_team_scatter_row(local, theirs, &call->output, call->input.first);
}

void fs_collective_plan_inter(const fs_collective *call, const fs_team *local) {
    fs_team remote = fs_team_of(local->schedule, call->comm->remote_group);
    switch (call->kind) {
    case FS_BARRIER: plan_barrier(local, &remote); break;
    case FS_ALLGATHER: plan_allgather(call, local, &remote); break;
    case FS_ALLTOALL: plan_alltoall(call, local, &remote); break;
    case FS_REDUCE_SCATTER: plan_reduce_scatter(call, local, &remote); break;
    case FS_ALLREDUCE:
        swap_with_leader(local, &remote, reduce_locally(local, call->output.first),
                         call->input.first);
        fs_team_bcast(local, call->input.first, 0);
        break;
    default:
        if (call->root == MPI_ROOT)
            plan_as_root(call, &remote);
        else if (call->root != MPI_PROC_NULL)
            plan_facing_root(call, local, &remote);
    }
}

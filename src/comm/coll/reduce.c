// Reductions. The trees combine runs of neighbouring ranks, the lower on the left, so they keep the
// order of any operation, and an allreduce gives every rank the same bits. The ring, which moves
// each byte once, needs a commutative one.
#include "comm/coll/algorithms.h"

// A partial result, and a second buffer into which another arrives.
typedef struct {
    const fs_team *team;
    fs_buffer value, other;
} partial;

static fs_buffer scratch_like(const fs_team *team, fs_buffer model) {
    return fs_schedule_scratch(team->schedule, model.count, model.type);
}

// An operation writes over its right operand, so taking in higher ranks swaps the buffers.
static void absorb(partial *sum, bool from_lower_ranks) {
    if (!from_lower_ranks) *sum = (partial){sum->team, sum->other, sum->value};
    fs_schedule_reduce(sum->team->schedule, sum->value, sum->other);
}

static bool is_commutative(const fs_team *team) {
    return fs_schedule_reducer(team->schedule)->commutative;
}

static bool suits_ring(const fs_team *team, fs_buffer data) {
    return team->size > 1 && is_commutative(team) && data.count >= (size_t)team->size &&
           fs_buffer_bytes(&data) / (size_t)team->size >= FS_LARGE_BLOCK;
}

// Each block goes once round the ring, gathering every rank's share, and stops at its owner.
// Returns scratch that holds this rank's.
static fs_buffer reduce_round_ring(const fs_team *team, const fs_blocks *mine) {
    fs_buffer largest = fs_block(mine, 0);
    for (int rank = 1; rank < team->size; rank++)
        largest.count = FS_MAX(largest.count, fs_block(mine, rank).count);
    fs_buffer spare = scratch_like(team, largest);
    fs_buffer second_spare = team->size > 2 ? scratch_like(team, largest) : spare;

    int next = fs_team_after(team, team->rank, 1), previous = fs_team_after(team, team->rank, -1);
    fs_buffer leaving = fs_block(mine, previous);
    for (int round = 1; round < team->size; round++) {
        fs_buffer share = fs_block(mine, fs_team_after(team, previous, -round));
        fs_buffer coming = fs_buffer_part(round % 2 ? spare : second_spare, 0, share.count);
        fs_team_exchange(team, next, leaving, previous, coming);
        fs_schedule_reduce(team->schedule, coming, share);
        leaving = coming;
    }
    return leaving;
}

// Returns the buffer that holds the result at `top`.
static fs_buffer reduce_up_tree(const fs_team *team, fs_buffer mine, int top) {
    int place = fs_team_after(team, team->rank, -top), reach = fs_tree_reach(place, team->size);
    fs_buffer sum = mine, spares[2] = {{0}};
    for (int child = 1, turn = 0; child < FS_MIN(reach, team->size - place);
         child *= 2, turn ^= 1) {
        if (child <= 2) spares[turn] = scratch_like(team, mine);
        fs_team_receive(team, fs_team_after(team, team->rank, child), spares[turn]);
        fs_team_fence(team);
        fs_schedule_reduce(team->schedule, spares[turn], sum);
        sum = spares[turn];
    }
    if (place) fs_team_send(team, fs_team_after(team, team->rank, -reach), sum);
    fs_team_fence(team);
    return sum;
}

void fs_team_reduce(const fs_team *team, fs_buffer mine, fs_buffer result, int root) {
    if (team->size > 2 && suits_ring(team, mine)) {
        fs_blocks shares = fs_blocks_cut(mine, team->size);
        fs_blocks results = fs_blocks_cut(team->rank == root ? result : mine, team->size);
        fs_team_gather(team, reduce_round_ring(team, &shares), &results, root, false);
        return;
    }
    int top = is_commutative(team) ? root : 0;
    fs_buffer sum = reduce_up_tree(team, mine, top);
    if (team->rank == root && top == root)
        fs_schedule_copy(team->schedule, result, sum);
    else if (team->rank == root)
        fs_team_receive(team, top, result);
    else if (team->rank == top)
        fs_team_send(team, root, sum);
    fs_team_fence(team);
}

// Recursive doubling among a power of two of the ranks. To get there, the first `surplus` even
// ranks hand their part to the rank after them, and wait for the result.
static void allreduce_by_doubling(const fs_team *team, fs_buffer mine, fs_buffer result) {
    int players = fs_tree_reach(0, team->size + 1) / 2, surplus = team->size - players;
    bool paired = team->rank < 2 * surplus;
    if (paired && team->rank % 2 == 0) {
        fs_team_send(team, team->rank + 1, mine);
        fs_team_fence(team);
        fs_team_receive(team, team->rank + 1, result);
        fs_team_fence(team);
        return;
    }
    partial sum = {team, result, scratch_like(team, mine)};
    fs_schedule_copy(team->schedule, result, mine);
    if (paired) {
        fs_team_receive(team, team->rank - 1, sum.other);
        fs_team_fence(team);
        absorb(&sum, true);
    }
    int position = paired ? team->rank / 2 : team->rank - surplus;
    for (int bit = 1; bit < players; bit *= 2) {
        int other = position ^ bit, partner = other < surplus ? 2 * other + 1 : other + surplus;
        fs_team_exchange(team, partner, sum.value, partner, sum.other);
        absorb(&sum, partner < team->rank);
    }
    if (paired) fs_team_send(team, team->rank - 1, sum.value);
    fs_schedule_copy(team->schedule, result, sum.value);
    fs_team_fence(team);
}

void fs_team_allreduce(const fs_team *team, fs_buffer mine, fs_buffer result) {
    if (!suits_ring(team, mine)) {
        allreduce_by_doubling(team, mine, result);
        return;
    }
    fs_blocks shares = fs_blocks_cut(mine, team->size), results = fs_blocks_cut(result, team->size);
    fs_buffer sum = reduce_round_ring(team, &shares);
    fs_schedule_copy(team->schedule, fs_block(&results, team->rank), sum);
    fs_team_allgather(team, &results);
}

void fs_team_reduce_scatter(const fs_team *team, fs_buffer mine, const fs_blocks *blocks,
                            fs_buffer result) {
    if (suits_ring(team, mine))
        fs_schedule_copy(team->schedule, result, reduce_round_ring(team, blocks));
    else
        fs_team_scatter_row(team, reduce_up_tree(team, mine, 0), blocks, result);
}

void fs_team_scatter_row(const fs_team *team, fs_buffer row, const fs_blocks *sizes,
                         fs_buffer mine) {
    if (!sizes->list) {
        fs_blocks blocks = fs_blocks_cut(row, team->size);
        fs_team_scatter(team, &blocks, mine, 0, true);
        return;
    }
    if (team->rank == 0) {
        size_t first = sizes->list[0].count;
        for (int rank = 1; rank < team->size; first += sizes->list[rank++].count)
            fs_team_send(team, rank, fs_buffer_part(row, first, sizes->list[rank].count));
        fs_schedule_copy(team->schedule, mine, fs_buffer_part(row, 0, mine.count));
    } else {
        fs_team_receive(team, 0, mine);
    }
    fs_team_fence(team);
}

// After the round at `distance`, `run` covers twice that many ranks, ending with this one.
void fs_team_scan(const fs_team *team, fs_buffer mine, fs_buffer result, bool inclusive) {
    fs_buffer run = inclusive ? result : scratch_like(team, mine), lower = scratch_like(team, mine);
    fs_schedule_copy(team->schedule, run, mine);
    for (int distance = 1; distance < team->size; distance *= 2) {
        if (team->rank + distance < team->size) fs_team_send(team, team->rank + distance, run);
        if (team->rank >= distance) fs_team_receive(team, team->rank - distance, lower);
        fs_team_fence(team);
        if (team->rank < distance) continue;
        fs_schedule_reduce(team->schedule, run, lower);
        if (!inclusive && distance == 1) fs_schedule_copy(team->schedule, result, lower);
        if (!inclusive && distance > 1) fs_schedule_reduce(team->schedule, result, lower);
    }
}

// Barrier, allgather and all-to-all: every rank hears from every other.
#include "comm/coll/algorithms.h"

enum {
    EXCHANGES_IN_FLIGHT = 32,
    // An all-to-all forwards blocks up to this size, among at least this many ranks.
    LARGEST_FORWARDED_BLOCK = 256,
    FEWEST_FORWARDING_RANKS = 8,
};

// Dissemination: after the round at `distance`, a rank has heard of twice that many before it.
void fs_team_barrier(const fs_team *team) {
    fs_buffer nothing = fs_buffer_of_bytes(NULL, 0);
    for (int distance = 1; distance < team->size; distance *= 2)
        fs_team_exchange(team, fs_team_after(team, team->rank, distance), nothing,
                         fs_team_after(team, team->rank, -distance), nothing);
}

static void allgather_round_ring(const fs_team *team, const fs_blocks *all) {
    int next = fs_team_after(team, team->rank, 1), previous = fs_team_after(team, team->rank, -1);
    for (int round = 0; round < team->size - 1; round++)
        fs_team_exchange(team, next, fs_block(all, fs_team_after(team, team->rank, -round)),
                         previous, fs_block(all, fs_team_after(team, previous, -round)));
}

// The size of the `count` blocks from this rank's on, round the ring.
static size_t bytes_ahead(const fs_team *team, const fs_blocks *all, int count) {
    size_t bytes = 0;
    for (int i = 0; i < count; i++)
        bytes += fs_block_bytes(all, fs_team_after(team, team->rank, i));
    return bytes;
}

// Bruck's algorithm: each round doubles the run of blocks, starting with its own, that a rank has.
static void allgather_by_doubling(const fs_team *team, const fs_blocks *all, size_t total) {
    fs_buffer packed = fs_team_scratch_bytes(team, total);
    size_t own = fs_block_bytes(all, team->rank), held = own;
    fs_schedule_copy(team->schedule, packed, fs_block(all, team->rank));
    for (int distance = 1; distance < team->size; distance *= 2) {
        int count = FS_MIN(distance, team->size - distance);
        size_t coming = bytes_ahead(team, all, distance + count) - held;
        fs_team_exchange(team, fs_team_after(team, team->rank, -distance),
                         fs_buffer_part(packed, 0, bytes_ahead(team, all, count)),
                         fs_team_after(team, team->rank, distance),
                         fs_buffer_part(packed, held, coming));
        held += coming;
    }
    size_t position = own;
    for (int i = 1; i < team->size; i++) {
        fs_buffer block = fs_block(all, fs_team_after(team, team->rank, i));
        fs_schedule_copy(team->schedule, block,
                         fs_buffer_part(packed, position, fs_buffer_bytes(&block)));
        position += fs_buffer_bytes(&block);
    }
}

void fs_team_allgather(const fs_team *team, const fs_blocks *all) {
    size_t total = bytes_ahead(team, all, team->size);
    if (team->size <= 3 || total / (size_t)team->size >= FS_LARGE_BLOCK)
        allgather_round_ring(team, all);
    else
        allgather_by_doubling(team, all, total);
}

// Bruck's algorithm: the block that has to go i places makes a hop for each bit of i. The blocks
// with bit `distance` set lie in runs of that length.
static void alltoall_by_forwarding(const fs_team *team, const fs_blocks *output,
                                   const fs_blocks *input, size_t bytes) {
    fs_schedule *schedule = team->schedule;
    size_t size = (size_t)team->size;
    fs_buffer held = fs_team_scratch_bytes(team, size * bytes);
    fs_buffer leaving = fs_team_scratch_bytes(team, size / 2 * bytes);
    fs_buffer coming = fs_team_scratch_bytes(team, size / 2 * bytes);
    fs_blocks slots = fs_blocks_cut(held, team->size);
    for (int i = 0; i < team->size; i++)
        fs_schedule_copy(schedule, fs_block(&slots, i),
                         fs_block(output, fs_team_after(team, team->rank, i)));
    for (size_t distance = 1; distance < size; distance *= 2) {
        size_t moved = 0;
        for (size_t i = distance; i < size; i += 2 * distance) {
            size_t run = FS_MIN(distance, size - i) * bytes;
            fs_schedule_copy(schedule, fs_buffer_part(leaving, moved, run),
                             fs_buffer_part(held, i * bytes, run));
            moved += run;
        }
        fs_team_exchange(
            team, fs_team_after(team, team->rank, (int)distance), fs_buffer_part(leaving, 0, moved),
            fs_team_after(team, team->rank, -(int)distance), fs_buffer_part(coming, 0, moved));
        moved = 0;
        for (size_t i = distance; i < size; i += 2 * distance) {
            size_t run = FS_MIN(distance, size - i) * bytes;
            fs_schedule_copy(schedule, fs_buffer_part(held, i * bytes, run),
                             fs_buffer_part(coming, moved, run));
            moved += run;
        }
    }
    for (int i = 0; i < team->size; i++)
        fs_schedule_copy(schedule, fs_block(input, fs_team_after(team, team->rank, -i)),
                         fs_block(&slots, i));
}

// In round r, the ranks whose sum is r swap, so one spare block is enough.
static void alltoall_in_place(const fs_team *team, const fs_blocks *blocks) {
    size_t largest = 0;
    for (int rank = 0; rank < team->size; rank++)
        if (rank != team->rank) largest = FS_MAX(largest, fs_block_bytes(blocks, rank));
    fs_buffer spare = fs_team_scratch_bytes(team, largest);
    for (int round = 0; round < team->size; round++) {
        int partner = fs_team_after(team, round, -team->rank);
        if (partner == team->rank) continue;
        fs_buffer block = fs_block(blocks, partner);
        fs_buffer leaving = fs_buffer_part(spare, 0, fs_buffer_bytes(&block));
        fs_schedule_copy(team->schedule, leaving, block);
        fs_team_exchange(team, partner, leaving, partner, block);
    }
}

static void alltoall_directly(const fs_team *team, const fs_blocks *output,
                              const fs_blocks *input) {
    for (int distance = 1; distance < team->size; distance++) {
        int to = fs_team_after(team, team->rank, distance);
        int from = fs_team_after(team, team->rank, -distance);
        fs_team_receive(team, from, fs_block(input, from));
        fs_team_send(team, to, fs_block(output, to));
        if (distance % EXCHANGES_IN_FLIGHT == 0) fs_team_fence(team);
    }
    fs_schedule_copy(team->schedule, fs_block(input, team->rank), fs_block(output, team->rank));
    fs_team_fence(team);
}

void fs_team_alltoall(const fs_team *team, const fs_blocks *output, const fs_blocks *input) {
    size_t bytes = fs_block_bytes(input, 0);
    if (!input->list && bytes <= LARGEST_FORWARDED_BLOCK && team->size >= FEWEST_FORWARDING_RANKS)
        alltoall_by_forwarding(team, output ? output : input, input, bytes);
    else if (output)
        alltoall_directly(team, output, input);
    else
        alltoall_in_place(team, input);
}

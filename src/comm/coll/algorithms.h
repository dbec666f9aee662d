// The collective algorithms. Each appends one rank's steps to a schedule. It expects its inputs to
// be ready, and ends with a fence, so algorithms can follow one another.
#ifndef FS_COMM_COLL_ALGORITHMS_H
#define FS_COMM_COLL_ALGORITHMS_H

#include "comm/coll/schedule.h"

// The ranks that run an algorithm together. Any group that holds this process will do.
typedef struct {
    fs_schedule *schedule;
    const fs_group *group;
    int rank, size;
} fs_team;

static inline fs_team fs_team_of(fs_schedule *schedule, const fs_group *group) {
    return (fs_team){schedule, group, group->rank, group->size};
}

// The rank `distance` places after `rank`, round the ring; |distance| is at most the size.
static inline int fs_team_after(const fs_team *team, int rank, int distance) {
    return (rank + distance + team->size) % team->size;
}

static inline void fs_team_send(const fs_team *team, int rank, fs_buffer from) {
    fs_schedule_send(team->schedule, fs_group_world_rank(team->group, rank), from);
}

static inline void fs_team_receive(const fs_team *team, int rank, fs_buffer into) {
    fs_schedule_receive(team->schedule, fs_group_world_rank(team->group, rank), into);
}

static inline void fs_team_fence(const fs_team *team) { fs_schedule_fence(team->schedule); }

static inline void fs_team_exchange(const fs_team *team, int to, fs_buffer output, int from,
                                    fs_buffer input) {
    fs_team_send(team, to, output);
    fs_team_receive(team, from, input);
    fs_team_fence(team);
}

// `count` elements of `whole`, from its element `first` on.
static inline fs_buffer fs_buffer_part(fs_buffer whole, size_t first, size_t count) {
    return (fs_buffer){whole.base + first * (uintptr_t)whole.type->extent, count, whole.type};
}

// One buffer for each rank: those of a list, or else a row that begins with `first`, in which the
// first `longer` blocks have one more element than it has.
typedef struct {
    fs_buffer first;
    size_t longer;
    const fs_buffer *list;
} fs_blocks;

static inline fs_buffer fs_block(const fs_blocks *blocks, int rank) {
    if (blocks->list) return blocks->list[rank];
    size_t index = (size_t)rank, count = blocks->first.count;
    return fs_buffer_part(blocks->first, index * count + FS_MIN(index, blocks->longer),
                          count + (index < blocks->longer));
}

static inline size_t fs_block_bytes(const fs_blocks *blocks, int rank) {
    fs_buffer block = fs_block(blocks, rank);
    return fs_buffer_bytes(&block);
}

// `whole` cut into a row of nearly equal blocks.
static inline fs_blocks fs_blocks_cut(fs_buffer whole, int blocks) {
    return (fs_blocks){.first = fs_buffer_part(whole, 0, whole.count / (size_t)blocks),
                       .longer = whole.count % (size_t)blocks};
}

static inline fs_buffer fs_team_scratch_bytes(const fs_team *team, size_t bytes) {
    return fs_schedule_scratch(team->schedule, bytes, FS_TYPE(MPI_BYTE));
}

// In a binomial tree whose places count from its root, the subtree at `place` covers the next
// `reach` places, as far as they exist. Its parent is `reach` before it, and its children are each
// smaller power of two after it.
static inline int fs_tree_reach(int place, int size) {
    if (place) return place & -place;
    int reach = 1;
    while (reach < size) reach *= 2;
    return reach;
}

// With blocks of this size, the bytes that a rank moves matter more than how many rounds it takes.
enum { FS_LARGE_BLOCK = 16 * 1024 };

// ---- Moving data. `all` matters only at the root of a gather or scatter.

void fs_team_barrier(const fs_team *team);
void fs_team_bcast(const fs_team *team, fs_buffer data, int root);
// `uniform` says that every rank's block has the same size.
void fs_team_gather(const fs_team *team, fs_buffer mine, const fs_blocks *all, int root,
                    bool uniform);
void fs_team_scatter(const fs_team *team, const fs_blocks *all, fs_buffer mine, int root,
                     bool uniform);
// This rank's own block is already in place.
void fs_team_allgather(const fs_team *team, const fs_blocks *all);
// `output` is NULL for an exchange in place.
void fs_team_alltoall(const fs_team *team, const fs_blocks *output, const fs_blocks *input);

// ---- Reducing, with the schedule's reducer. `mine` may be the result's buffer, or overlap it at
// the start in a reduce-scatter.

void fs_team_reduce(const fs_team *team, fs_buffer mine, fs_buffer result, int root);
void fs_team_allreduce(const fs_team *team, fs_buffer mine, fs_buffer result);
// `blocks` follow one another, and together are `mine`.
void fs_team_reduce_scatter(const fs_team *team, fs_buffer mine, const fs_blocks *blocks,
                            fs_buffer result);
// Rank 0 deals out `row`, in pieces with the counts of `sizes`.
void fs_team_scatter_row(const fs_team *team, fs_buffer row, const fs_blocks *sizes,
                         fs_buffer mine);
void fs_team_scan(const fs_team *team, fs_buffer mine, fs_buffer result, bool inclusive);

#endif

#include "comm/group.h"

#include "boot/boot.h"

#include <stdlib.h>

fs_group *fs_group_range(int first, int stride, int size) {
    fs_group *group = FS_NEW(fs_group);
    *group =
        (fs_group){.size = size, .references = 1, .first = first, .stride = size > 1 ? stride : 1};
    group->rank = fs_group_rank_of(group, fs_job.rank);
    return group;
}

static bool is_range(const int *members, int size) {
    for (int rank = 2; rank < size; rank++)
        if (members[rank] - members[rank - 1] != members[1] - members[0]) return false;
    return true;
}

fs_group *fs_group_adopt(int *members, int size) {
    fs_group *group;
    if (is_range(members, size)) {
        group = fs_group_range(size ? members[0] : 0, size > 1 ? members[1] - members[0] : 1, size);
        free(members);
        return group;
    }
    group = FS_NEW(fs_group);
    *group = (fs_group){.size = size, .rank = MPI_UNDEFINED, .references = 1, .members = members};
    for (int rank = 0; rank < size; rank++)
        if (members[rank] == fs_job.rank) group->rank = rank;
    return group;
}

fs_group *fs_group_empty(void) {
    static fs_group empty = {.rank = MPI_UNDEFINED, .references = 1, .stride = 1};
    return &empty;
}

void fs_group_release(fs_group *group) {
    if (--group->references > 0) return;
    free(group->members);
    free(group->by_world);
    free(group);
}

static int *new_ranks(int count) { return fs_allocate_zeroed((size_t)count + 1, sizeof(int)); }

static int compare_ranks(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

static int compare_by_world(const void *a, const void *b, void *members) {
    return ((int *)members)[*(const int *)a] - ((int *)members)[*(const int *)b];
}

static int search_list(fs_group *group, int world_rank) {
    if (!group->by_world) {
        group->by_world = new_ranks(group->size);
        for (int rank = 0; rank < group->size; rank++) group->by_world[rank] = rank;
        qsort_r(group->by_world, (size_t)group->size, sizeof(int), compare_by_world,
                group->members);
    }
    for (int low = 0, high = group->size; low < high;) {
        int middle = low + (high - low) / 2, rank = group->by_world[middle];
        if (group->members[rank] == world_rank) return rank;
        if (group->members[rank] < world_rank)
            low = middle + 1;
        else
            high = middle;
    }
    return MPI_UNDEFINED;
}

int fs_group_rank_of(fs_group *group, int world_rank) {
    if (group->members) return search_list(group, world_rank);
    int distance = world_rank - group->first;
    int rank = FS_LIKELY(group->stride == 1) ? distance : distance / group->stride;
    return rank * group->stride == distance && rank >= 0 && rank < group->size ? rank
                                                                               : MPI_UNDEFINED;
}

static bool has(fs_group *group, int world_rank) {
    return fs_group_rank_of(group, world_rank) != MPI_UNDEFINED;
}

int fs_group_overlap(const fs_group *a, fs_group *b) {
    if (a == b) return a->size;
    int shared = 0;
    for (int rank = 0; rank < a->size; rank++) shared += has(b, fs_group_world_rank(a, rank));
    return shared;
}

int fs_group_compare(fs_group *a, fs_group *b) {
    if (a->size != b->size) return MPI_UNEQUAL;
    for (int rank = 0; a != b && rank < a->size; rank++)
        if (fs_group_world_rank(a, rank) != fs_group_world_rank(b, rank))
            return fs_group_overlap(a, b) == a->size ? MPI_SIMILAR : MPI_UNEQUAL;
    return MPI_IDENT;
}

static fs_group *descend(const fs_group *parent, fs_group *child) {
    child->session = parent->session;
    return child;
}

fs_group *fs_group_include(const fs_group *group, const int *ranks, int count) {
    int *members = new_ranks(count);
    for (int i = 0; i < count; i++) members[i] = fs_group_world_rank(group, ranks[i]);
    return descend(group, fs_group_adopt(members, count));
}

fs_group *fs_group_exclude(const fs_group *group, const int *ranks, int count) {
    int *members = new_ranks(group->size), kept = 0;
    // The list starts as a flag for each rank, and is compacted over the flags already read.
    for (int i = 0; i < count; i++) members[ranks[i]] = true;
    for (int rank = 0; rank < group->size; rank++)
        if (!members[rank]) members[kept++] = fs_group_world_rank(group, rank);
    return descend(group, fs_group_adopt(members, kept));
}

fs_group *fs_group_slice(const fs_group *group, int first, int stride, int count) {
    if (!group->members && count > 1)
        return descend(group, fs_group_range(fs_group_world_rank(group, first),
                                             stride * group->stride, count));
    int *members = new_ranks(count);
    for (int i = 0; i < count; i++) members[i] = fs_group_world_rank(group, first + i * stride);
    return descend(group, fs_group_adopt(members, count));
}

// Lists the members of `from` that are in `filter`, or those that are not. Returns how many.
static int sift(const fs_group *from, fs_group *filter, bool inside, int *members) {
    int count = 0;
    for (int rank = 0; rank < from->size; rank++) {
        int member = fs_group_world_rank(from, rank);
        if (has(filter, member) == inside) members[count++] = member;
    }
    return count;
}

fs_group *fs_group_union(fs_group *a, fs_group *b) {
    int *members = new_ranks(a->size + b->size);
    int count = sift(a, fs_group_empty(), false, members);
    count += sift(b, a, false, members + count);
    return descend(a->size ? a : b, fs_group_adopt(members, count));
}

fs_group *fs_group_intersection(fs_group *a, fs_group *b) {
    int *members = new_ranks(a->size);
    return descend(a, fs_group_adopt(members, sift(a, b, true, members)));
}

fs_group *fs_group_difference(fs_group *a, fs_group *b) {
    int *members = new_ranks(a->size);
    return descend(a, fs_group_adopt(members, sift(a, b, false, members)));
}

fs_group *fs_group_on_node(fs_group *group) {
    int *ranks = new_ranks(fs_job.node_size), count = 0;
    for (int index = 0; index < fs_job.node_size; index++) {
        int rank = fs_group_rank_of(group, fs_job_rank_at(index));
        if (rank != MPI_UNDEFINED) ranks[count++] = rank;
    }
    qsort(ranks, (size_t)count, sizeof *ranks, compare_ranks);
    fs_group *local = fs_group_include(group, ranks, count);
    free(ranks);
    return local;
}

fs_group *fs_group_node_leaders(const fs_group *group) {
    bool *led = fs_allocate_zeroed((size_t)fs_job.nodes, sizeof *led);
    int *members = new_ranks(fs_job.nodes), count = 0;
    for (int rank = 0; rank < group->size; rank++) {
        int member = fs_group_world_rank(group, rank), node = fs_job_node_of(member);
        if (!led[node]) members[count++] = member;
        led[node] = true;
    }
    free(led);
    return descend(group, fs_group_adopt(members, count));
}

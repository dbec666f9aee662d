// Groups: ordered sets of the job's ranks. One that is an arithmetic range stores no list.
#ifndef FS_COMM_GROUP_H
#define FS_COMM_GROUP_H

#include "core/base.h"

#include <mpi.h>

// The members never change.
typedef struct fs_group {
    int size;
    int rank; // of this process, or MPI_UNDEFINED
    unsigned references;
    // The session that it descends from, or NULL. Opaque here; whoever makes the group sets it.
    const void *session;
    int first, stride; // of a range
    int *members;      // world ranks; NULL in a range
    int *by_world;     // the ranks of a list, in order of world rank; made on first need
} fs_group;

// The caller holds a new group's first reference. fs_group_adopt takes over `members`, distinct
// world ranks from fs_allocate.
fs_group *fs_group_range(int first, int stride, int size);
fs_group *fs_group_adopt(int *members, int size);
// Borrowed, and never destroyed.
fs_group *fs_group_empty(void);

static inline fs_group *fs_group_retain(fs_group *group) {
    group->references++;
    return group;
}
void fs_group_release(fs_group *group);

static inline int fs_group_world_rank(const fs_group *group, int rank) {
    return group->members ? group->members[rank] : group->first + rank * group->stride;
}

// MPI_UNDEFINED if it is no member.
int fs_group_rank_of(fs_group *group, int world_rank);

// MPI_IDENT, MPI_SIMILAR or MPI_UNEQUAL.
int fs_group_compare(fs_group *a, fs_group *b);
// How many members they share.
int fs_group_overlap(const fs_group *a, fs_group *b);

// These make a new group in the session of their first argument. `ranks` are valid and distinct.
fs_group *fs_group_include(const fs_group *group, const int *ranks, int count);
fs_group *fs_group_exclude(const fs_group *group, const int *ranks, int count);
fs_group *fs_group_slice(const fs_group *group, int first, int stride, int count);
fs_group *fs_group_union(fs_group *a, fs_group *b);
fs_group *fs_group_intersection(fs_group *a, fs_group *b);
fs_group *fs_group_difference(fs_group *a, fs_group *b);
// The members on this process's node, and the first member of each node, both in rank order.
fs_group *fs_group_on_node(fs_group *group);
fs_group *fs_group_node_leaders(const fs_group *group);

#endif

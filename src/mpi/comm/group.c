// Groups.
#include "mpi/comm/group.h"

#include "mpi/api.h"

#include <stdlib.h>

int fs_group_from(MPI_Group handle, fs_group **out) {
    *out = handle == MPI_GROUP_EMPTY ? fs_group_empty() : fs_handle_find(FS_KIND_GROUP, handle);
    if (*out) return MPI_SUCCESS;
    fs_handle_invalid(FS_KIND_GROUP, handle);
    return MPI_ERR_GROUP;
}

MPI_Group fs_group_handle(fs_group *group) {
    if (group->size > 0) return fs_handle_create(FS_KIND_GROUP, group);
    fs_group_release(group);
    return MPI_GROUP_EMPTY;
}

static int free_group(MPI_Group *group) {
    fs_group *found;
    FS_CHECK_POINTER(group);
    FS_TRY(fs_group_from(*group, &found));
    if (*group != MPI_GROUP_EMPTY) {
        fs_handle_destroy(*group);
        fs_group_release(found);
    }
    *group = MPI_GROUP_NULL;
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Group_free);
int PMPI_Group_free(MPI_Group *group) { return FS_CALL(FS_NO_OWNER, free_group(group)); }

// ---- Questions

static int check_rank(const fs_group *group, int64_t rank) {
    if (rank >= 0 && rank < group->size) return MPI_SUCCESS;
    return fs_error(MPI_ERR_RANK, "there is no rank %jd among the group's %d", (intmax_t)rank,
                    group->size);
}

static int check_array(int count, const void *array) {
    if (count < 0) return fs_error(MPI_ERR_ARG, "the count %d is negative", count);
    return count > 0 ? fs_check_pointer(array, "the array") : MPI_SUCCESS;
}

static int describe(MPI_Group handle, bool wants_size, int *result) {
    fs_group *group;
    FS_TRY(fs_group_from(handle, &group));
    FS_CHECK_POINTER(result);
    *result = wants_size ? group->size : group->rank;
    return MPI_SUCCESS;
}

static int compare(MPI_Group group1, MPI_Group group2, int *result) {
    fs_group *a, *b;
    FS_TRY(fs_group_from(group1, &a));
    FS_TRY(fs_group_from(group2, &b));
    FS_CHECK_POINTER(result);
    *result = fs_group_compare(a, b);
    return MPI_SUCCESS;
}

static int translate(MPI_Group group1, int n, const int ranks1[], MPI_Group group2, int ranks2[]) {
    fs_group *from, *to;
    FS_TRY(fs_group_from(group1, &from));
    FS_TRY(fs_group_from(group2, &to));
    FS_TRY(check_array(n, ranks1));
    FS_TRY(check_array(n, ranks2));
    for (int i = 0; i < n; i++)
        if (ranks1[i] != MPI_PROC_NULL) FS_TRY(check_rank(from, ranks1[i]));
    for (int i = 0; i < n; i++)
        ranks2[i] = ranks1[i] == MPI_PROC_NULL
                        ? MPI_PROC_NULL
                        : fs_group_rank_of(to, fs_group_world_rank(from, ranks1[i]));
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Group_size);
int PMPI_Group_size(MPI_Group group, int *size) {
    return FS_CALL(FS_NO_OWNER, describe(group, true, size));
}

FS_PROFILED(MPI_Group_rank);
int PMPI_Group_rank(MPI_Group group, int *rank) {
    return FS_CALL(FS_NO_OWNER, describe(group, false, rank));
}

FS_PROFILED(MPI_Group_compare);
int PMPI_Group_compare(MPI_Group group1, MPI_Group group2, int *result) {
    return FS_CALL(FS_NO_OWNER, compare(group1, group2, result));
}

FS_PROFILED(MPI_Group_translate_ranks);
int PMPI_Group_translate_ranks(MPI_Group group1, int n, const int ranks1[], MPI_Group group2,
                               int ranks2[]) {
    return FS_CALL(FS_NO_OWNER, translate(group1, n, ranks1, group2, ranks2));
}

// ---- Set operations

static int combine(fs_group *operation(fs_group *, fs_group *), MPI_Group group1, MPI_Group group2,
                   MPI_Group *newgroup) {
    fs_group *a, *b;
    FS_TRY(fs_group_from(group1, &a));
    FS_TRY(fs_group_from(group2, &b));
    FS_CHECK_POINTER(newgroup);
    *newgroup = fs_group_handle(operation(a, b));
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Group_union);
int PMPI_Group_union(MPI_Group group1, MPI_Group group2, MPI_Group *newgroup) {
    return FS_CALL(FS_NO_OWNER, combine(fs_group_union, group1, group2, newgroup));
}

FS_PROFILED(MPI_Group_intersection);
int PMPI_Group_intersection(MPI_Group group1, MPI_Group group2, MPI_Group *newgroup) {
    return FS_CALL(FS_NO_OWNER, combine(fs_group_intersection, group1, group2, newgroup));
}

FS_PROFILED(MPI_Group_difference);
int PMPI_Group_difference(MPI_Group group1, MPI_Group group2, MPI_Group *newgroup) {
    return FS_CALL(FS_NO_OWNER, combine(fs_group_difference, group1, group2, newgroup));
}

// ---- Subsets

typedef fs_group *selector(const fs_group *group, const int *ranks, int count);

static int check_distinct(const fs_group *group, int count, const int ranks[]) {
    bool *seen = fs_allocate_zeroed((size_t)group->size + 1, sizeof *seen);
    int status = MPI_SUCCESS;
    for (int i = 0; i < count && (status = check_rank(group, ranks[i])) == MPI_SUCCESS; i++) {
        if (seen[ranks[i]]) {
            status = fs_error(MPI_ERR_RANK, "rank %d is listed twice", ranks[i]);
            break;
        }
        seen[ranks[i]] = true;
    }
    free(seen);
    return status;
}

static int select_ranks(selector *select, MPI_Group handle, int n, const int ranks[],
                        MPI_Group *newgroup) {
    fs_group *group;
    FS_TRY(fs_group_from(handle, &group));
    FS_TRY(check_array(n, ranks));
    FS_CHECK_POINTER(newgroup);
    FS_TRY(check_distinct(group, n, ranks));
    *newgroup = fs_group_handle(select(group, ranks, n));
    return MPI_SUCCESS;
}

static int measure_range(const fs_group *group, const int range[3], int *length) {
    int64_t first = range[0], distance = range[1] - first, stride = range[2];
    if (stride == 0 || (distance != 0 && (distance < 0) != (stride < 0)))
        return fs_error(MPI_ERR_ARG, "a stride of %d does not lead from rank %d to rank %d",
                        range[2], range[0], range[1]);
    FS_TRY(check_rank(group, first));
    FS_TRY(check_rank(group, first + distance / stride * stride));
    *length = (int)(distance / stride) + 1;
    return MPI_SUCCESS;
}

static int select_ranges(selector *select, MPI_Group handle, int n, int ranges[][3],
                         MPI_Group *newgroup) {
    fs_group *group;
    FS_TRY(fs_group_from(handle, &group));
    FS_TRY(check_array(n, ranges));
    FS_CHECK_POINTER(newgroup);
    int total = 0, length = 0;
    for (int i = 0; i < n; i++) {
        FS_TRY(measure_range(group, ranges[i], &length));
        if ((total += length) > group->size)
            return fs_error(MPI_ERR_RANK, "the ranges list some of the %d ranks twice",
                            group->size);
    }
    if (n == 1 && select == fs_group_include) {
        *newgroup = fs_group_handle(fs_group_slice(group, ranges[0][0], ranges[0][2], total));
        return MPI_SUCCESS;
    }
    int *ranks = fs_allocate_zeroed((size_t)total + 1, sizeof *ranks), count = 0;
    for (int i = 0; i < n; i++) {
        measure_range(group, ranges[i], &length);
        for (int step = 0; step < length; step++)
            ranks[count++] = ranges[i][0] + step * ranges[i][2];
    }
    int status = select_ranks(select, handle, count, ranks, newgroup);
    free(ranks);
    return status;
}

FS_PROFILED(MPI_Group_incl);
int PMPI_Group_incl(MPI_Group group, int n, const int ranks[], MPI_Group *newgroup) {
    return FS_CALL(FS_NO_OWNER, select_ranks(fs_group_include, group, n, ranks, newgroup));
}

FS_PROFILED(MPI_Group_excl);
int PMPI_Group_excl(MPI_Group group, int n, const int ranks[], MPI_Group *newgroup) {
    return FS_CALL(FS_NO_OWNER, select_ranks(fs_group_exclude, group, n, ranks, newgroup));
}

FS_PROFILED(MPI_Group_range_incl);
int PMPI_Group_range_incl(MPI_Group group, int n, int ranges[][3], MPI_Group *newgroup) {
    return FS_CALL(FS_NO_OWNER, select_ranges(fs_group_include, group, n, ranges, newgroup));
}

FS_PROFILED(MPI_Group_range_excl);
int PMPI_Group_range_excl(MPI_Group group, int n, int ranges[][3], MPI_Group *newgroup) {
    return FS_CALL(FS_NO_OWNER, select_ranges(fs_group_exclude, group, n, ranges, newgroup));
}

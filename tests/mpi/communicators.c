// ranks: 2 5
// routes: default mixed
// Making communicators of both kinds, from several threads too, and collectives between groups.
#include "check.h"

#include <pthread.h>

#define WORLD MPI_COMM_WORLD

static int sum_of_ranks(MPI_Comm comm) {
    int sum;
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, comm);
    return sum;
}

static int sum_with_parity(int parity) {
    int sum = 0;
    for (int member = parity; member < ranks; member += 2) sum += member;
    return sum;
}

// Frees `made`.
static void check_like(MPI_Comm made, MPI_Comm model, int expected) {
    int result;
    MPI_Comm_compare(made, model, &result);
    CHECK_EQUAL(result, expected);
    CHECK_EQUAL(sum_of_ranks(made), sum_of_ranks(model));
    MPI_Comm_free(&made);
}

static void constructors_agree(MPI_Comm half) {
    MPI_Comm made;
    MPI_Group group;
    MPI_Request request;
    CHECK_EQUAL(sum_of_ranks(half), sum_with_parity(rank % 2));
    MPI_Comm_group(half, &group);
    MPI_Comm_create(WORLD, group, &made);
    check_like(made, half, MPI_CONGRUENT);
    MPI_Comm_create_group(WORLD, group, 0, &made);
    check_like(made, half, MPI_CONGRUENT);
    MPI_Comm_create_from_group(group, "half", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &made);
    check_like(made, half, MPI_CONGRUENT);
    MPI_Comm_idup(half, &made, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    check_like(made, half, MPI_CONGRUENT);
    MPI_Comm_split(WORLD, 0, -rank, &made);
    check_like(made, WORLD, MPI_SIMILAR);
    MPI_Comm_split(WORLD, MPI_UNDEFINED, 0, &made);
    CHECK(made == MPI_COMM_NULL);
    MPI_Group_free(&group);

    int size;
    MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &made);
    MPI_Comm_size(made, &size);
    CHECK_EQUAL(size<ranks, test_setting("FARSIDE_NODES", 1)> 1);
    MPI_Comm_disconnect(&made);
}

static void groups_exchange(MPI_Comm inter) {
    int other = 1 - rank % 2, size, all[8], mine[8], value = rank, sum = -1;
    MPI_Comm_remote_size(inter, &size);
    CHECK_EQUAL(sum_of_ranks(inter), sum_with_parity(other));
    MPI_Allgather(&rank, 1, MPI_INT, all, 1, MPI_INT, inter);
    for (int i = 0; i < size; i++) CHECK_EQUAL(all[i], 2 * i + other);
    for (int i = 0; i < size; i++) mine[i] = 100 * rank + all[i];
    MPI_Alltoall(mine, 1, MPI_INT, all, 1, MPI_INT, inter);
    for (int i = 0; i < size; i++) CHECK_EQUAL(all[i], 100 * (2 * i + other) + rank);

    int root = rank == 1 ? MPI_ROOT : rank % 2 ? MPI_PROC_NULL : 0;
    MPI_Bcast(&value, 1, MPI_INT, root, inter);
    CHECK_EQUAL(value, rank % 2 ? rank : 1);
    MPI_Reduce(&rank, &sum, 1, MPI_INT, MPI_SUM, root, inter);
    CHECK_EQUAL(sum, rank == 1 ? sum_with_parity(0) : -1);
    MPI_Barrier(inter);
}

static void intercommunicators_work(MPI_Comm half) {
    MPI_Comm inter, made;
    MPI_Intercomm_create(half, 0, WORLD, 1 - rank % 2, 5, &inter);
    groups_exchange(inter);
    MPI_Comm_dup(inter, &made);
    check_like(made, inter, MPI_CONGRUENT);
    MPI_Comm_split(inter, 3, 0, &made);
    check_like(made, inter, MPI_CONGRUENT);
    int merged_rank;
    MPI_Intercomm_merge(inter, rank % 2 == 0, &made);
    MPI_Comm_rank(made, &merged_rank);
    CHECK_EQUAL(merged_rank, rank / 2 + (rank % 2 ? 0 : ranks / 2));
    check_like(made, WORLD, MPI_SIMILAR);
    MPI_Comm_free(&inter);
}

static void unreceived_messages_stay_behind(void) {
    for (int round = 0; round < 3; round++) {
        MPI_Comm comm;
        int got;
        MPI_Comm_dup(WORLD, &comm);
        for (int i = 0; i < 2; i++) MPI_Send(&round, 1, MPI_INT, right, 0, comm);
        MPI_Recv(&got, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, MPI_STATUS_IGNORE);
        CHECK_EQUAL(got, round);
        MPI_Comm_free(&comm);
    }
}

static void thousands_can_live(void) {
    enum { MANY = 10000 };
    static MPI_Comm comms[MANY];
    for (int i = 0; i < MANY; i++) MPI_Comm_dup(WORLD, &comms[i]);
    for (int i = 0; i < MANY; i++)
        i % 1000 ? (void)MPI_Comm_free(&comms[i]) : check_like(comms[i], WORLD, MPI_CONGRUENT);
}

static void *duplicate_and_use(void *parent) {
    for (int round = 0; round < 4; round++) {
        MPI_Comm comm;
        MPI_Comm_dup(parent, &comm);
        for (int i = 0; i < 20; i++) CHECK_EQUAL(sum_of_ranks(comm), ranks * (ranks - 1) / 2);
        MPI_Comm_free(&comm);
    }
    return NULL;
}

static void threads_create_at_once(void) {
    MPI_Comm parents[3];
    pthread_t threads[3];
    for (int i = 0; i < 3; i++) MPI_Comm_dup(WORLD, &parents[i]);
    for (int i = 0; i < 3; i++)
        CHECK(!pthread_create(&threads[i], NULL, duplicate_and_use, parents[i]));
    for (int i = 0; i < 3; i++) CHECK(!pthread_join(threads[i], NULL));
    for (int i = 0; i < 3; i++) MPI_Comm_free(&parents[i]);
}

int main(void) {
    test_start_threads(MPI_THREAD_MULTIPLE);
    MPI_Comm half;
    MPI_Comm_split(WORLD, rank % 2, 0, &half);
    constructors_agree(half);
    intercommunicators_work(half);
    MPI_Comm_free(&half);
    unreceived_messages_stay_behind();
    thousands_can_live();
    threads_create_at_once();
    return test_finish();
}

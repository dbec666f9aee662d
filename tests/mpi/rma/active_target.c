// Post, start, complete and wait, and how a fence gives way to other epochs.
// ranks: 3
// routes: all
#include "windows.h"

#include <unistd.h>

static void put_int(const window *w, int target, const int *value) {
    MPI_Put(value, 1, MPI_INT, target, at(w, target, 0), 1, MPI_INT, w->win);
}

// Rank 2 posts while rank 0 is still in its epoch on rank 1, which posts late.
static void an_early_post_is_kept(const window *w) {
    int *mine = (int *)w->base;
    for (int target = 1; rank == 0 && target <= 2; target++) {
        MPI_Group group = group_of(1, &target);
        MPI_Win_start(group, 0, w->win);
        MPI_Group_free(&group);
        put_int(w, target, &target);
        MPI_Win_complete(w->win);
    }
    if (rank == 0) return;
    MPI_Group origin = group_of(1, &(int){0});
    if (rank == 1) usleep(10000);
    CHECK_EQUAL(*mine, 0); // nothing lands before the post
    MPI_Win_post(origin, 0, w->win);
    MPI_Win_wait(w->win);
    CHECK_EQUAL(*mine, rank);
    MPI_Group_free(&origin);
}

// In odd rounds nothing is sent, and the target must still hear of the end.
static void a_ring_runs_many_epochs(const window *w) {
    MPI_Group origin = group_of(1, &left), target = group_of(1, &right);
    for (int round = 0; round < 30; round++) {
        int assertions = round % 5 == 0 ? MPI_MODE_NOCHECK : 0;
        MPI_Win_post(origin, assertions, w->win);
        if (assertions) MPI_Barrier(MPI_COMM_WORLD);
        MPI_Win_start(target, assertions, w->win);
        if (round % 2 == 0) put_int(w, right, &round);
        MPI_Win_complete(w->win);
        if (round % 3) MPI_Win_wait(w->win);
        for (int done = round % 3; !done;) MPI_Win_test(w->win, &done);
        CHECK_EQUAL(*(int *)w->base, round - round % 2);
    }
    MPI_Win_post(MPI_GROUP_EMPTY, 0, w->win);
    MPI_Win_start(MPI_GROUP_EMPTY, 0, w->win);
    MPI_Win_complete(w->win);
    MPI_Win_wait(w->win);
    MPI_Group_free(&origin);
    MPI_Group_free(&target);
}

static void a_lock_may_follow_a_fence(const window *w) {
    MPI_Win_fence(0, w->win);
    put_int(w, right, &rank);
    MPI_Win_fence(MPI_MODE_NOSTORE | MPI_MODE_NOPUT, w->win);
    int theirs;
    MPI_Win_lock(MPI_LOCK_SHARED, right, 0, w->win);
    MPI_Get(&theirs, 1, MPI_INT, right, at(w, right, 0), 1, MPI_INT, w->win);
    MPI_Win_unlock(right, w->win);
    CHECK(theirs == rank && *(int *)w->base == left);
}

int main(void) {
    test_start();
    for (flavor kind = 0; kind <= DYNAMIC; kind++) {
        window w = window_open(kind, sizeof(int));
        an_early_post_is_kept(&w);
        a_ring_runs_many_epochs(&w);
        a_lock_may_follow_a_fence(&w);
        window_close(&w);
    }
    return test_finish();
}

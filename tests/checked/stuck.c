// Ranks that wait for each other in the way that the argument names; or, with "slow", only seem to.
// It takes 3 ranks.
// clang-format off
#include "scenes.h"

#include <unistd.h>

static void lock(int target) { MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, win); } // @lock

static void messages(void) {
    if (rank == 0) RECEIVE(1); // @receive
    if (rank == 1) MPI_Ssend(NULL, 0, MPI_INT, 2, 7, MPI_COMM_WORLD); // @send
    if (rank == 2) MPI_Barrier(MPI_COMM_WORLD); // @barrier
}

static void locks(void) {
    if (rank < 2) lock(rank);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank < 2) lock(1 - rank);
}

static void epochs(void) {
    MPI_Group world, peer;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, 1, &(int){1 - rank % 2}, &peer);
    if (rank == 0) MPI_Win_post(peer, 0, win);
    if (rank == 0) MPI_Win_wait(win); // @wait
    if (rank == 1) MPI_Win_fence(0, win); // @fence
    if (rank == 2) MPI_Win_fence(0, win);
}

// Rank 0 would be stuck with rank 1, but may get its message from rank 2 instead.
static void slow(void) {
    if (rank == 0) RECEIVE(MPI_ANY_SOURCE);
    if (rank == 0) SEND(1);
    if (rank == 1) RECEIVE(0);
    if (rank == 2) sleep(7);
    if (rank == 2) SEND(0);
}

int main(int count, char **arguments) {
    static const struct {
        const char *name;
        scene scene;
    } ways[] = {{"messages", {messages}}, {"locks", {locks}}, {"epochs", {epochs}}, {"slow", {slow}}};
    test_start();
    for (size_t i = 0; count > 1 && i < LENGTH(ways); i++)
        if (strcmp(arguments[1], ways[i].name) == 0) return play(&ways[i].scene, 1, NULL);
    return 2;
}

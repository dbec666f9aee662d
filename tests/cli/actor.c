// The MPI program of the script tests. Its last rank does what the argument says.
#include "../mpi/check.h"

#include <signal.h>

// The others are left waiting for a lock that its holder will never release.
static void die_holding_a_lock(bool last) {
    MPI_Win win;
    void *base;
    MPI_Win_allocate(8, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win);
    if (last) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
        MPI_Put("12345678", 8, MPI_CHAR, 0, 0, 8, MPI_CHAR, win);
        MPI_Win_flush(0, win);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (last) raise(SIGKILL);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
    MPI_Win_unlock(0, win);
    CHECK(!"the lock was granted");
}

int main(int argc, char **argv) {
    const char *act = argc > 1 ? argv[1] : "";
    if (strcmp(act, "early") == 0) MPI_Barrier(MPI_COMM_WORLD);
    test_start();
    bool last = rank == ranks - 1;
    if (last && strcmp(act, "abort") == 0) MPI_Abort(MPI_COMM_WORLD, 7);
    if (last && strcmp(act, "die") == 0) raise(SIGKILL);
    if (last && strcmp(act, "crash") == 0) raise(SIGABRT);
    if (strcmp(act, "die-locked") == 0) die_holding_a_lock(last);
    if (last && strcmp(act, "leave") == 0) _Exit(0);
    if (last && strcmp(act, "misuse") == 0) MPI_Send(NULL, 0, MPI_INT, 99, 0, MPI_COMM_WORLD);

    int *application, found;
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_APPNUM, &application, &found);
    MPI_Barrier(MPI_COMM_WORLD);
    test_finish();
    printf("rank %d of %d in application %d\n", rank, ranks, *application);
    return last && strcmp(act, "fail-late") == 0 ? 9 : 0;
}

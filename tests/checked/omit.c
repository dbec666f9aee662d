// A profiling layer that takes one synchronisation out of a program: the barrier after its Nth
// passive-target epoch, where N is TEST_OMIT. The ranks meet in the file TEST_MEETING instead, so
// that the program's results stay right, and only a checker can tell.
#include <fcntl.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool has_unlocked;

int MPI_Win_unlock(int rank, MPI_Win win) {
    has_unlocked = true;
    return PMPI_Win_unlock(rank, win);
}

int MPI_Win_unlock_all(MPI_Win win) {
    has_unlocked = true;
    return PMPI_Win_unlock_all(win);
}

int MPI_Barrier(MPI_Comm comm) {
    static long epochs;
    const char *omitted = getenv("TEST_OMIT"), *path = getenv("TEST_MEETING");
    bool is_omitted = has_unlocked && omitted && path && ++epochs == strtol(omitted, NULL, 10);
    has_unlocked = false;
    if (!is_omitted) return PMPI_Barrier(comm);
    int size, file = open(path, O_WRONLY | O_CREAT | O_APPEND, 0600);
    MPI_Comm_size(comm, &size);
    if (write(file, "", 1) != 1) abort();
    for (struct stat status; fstat(file, &status) == 0 && status.st_size < size;) usleep(1000);
    return close(file);
}

// late_receiver SECONDS: rank 0 sends to the last rank, which stays outside MPI for that long
// first. There is no window, so nothing else needs a progress thread.
#include "../mpi/check.h"

#include <unistd.h>

int main(int argc, char **argv) {
    test_start();
    CHECK_EQUAL(argc, 2);
    int word = 7;
    if (rank == 0) MPI_Ssend(&word, 1, MPI_INT, left, 0, MPI_COMM_WORLD);
    if (rank == ranks - 1) {
        sleep(strtol(argv[1], NULL, 10));
        word = 0;
        MPI_Recv(&word, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        CHECK_EQUAL(word, 7);
    }
    return test_finish();
}

// traffic STOP-FILE [SECONDS]: every rank counts on its right neighbour's window until the file
// exists, and checks each count. Rank 0 prints "running" once that is under way. With SECONDS, the
// last rank first computes for so long while rank 0 sends it more than the network can hold.
#include "../mpi/rma/windows.h"

#include <unistd.h>

static void flood_a_busy_rank(unsigned seconds) {
    enum { MESSAGES = 4000, BYTES = 4000 };
    static char data[BYTES];
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == ranks - 1) sleep(seconds);
    for (int i = 0; i < MESSAGES; i++) {
        if (rank == 0) MPI_Send(data, BYTES, MPI_CHAR, ranks - 1, i, MPI_COMM_WORLD);
        if (rank == ranks - 1)
            MPI_Recv(data, BYTES, MPI_CHAR, 0, i, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
}

int main(int argc, char **argv) {
    test_start();
    if (argc > 2) flood_a_busy_rank((unsigned)strtol(argv[2], NULL, 10));
    window w = window_open(ON_MALLOC, 8);
    MPI_Win_lock_all(0, w.win);
    for (int count = 0, stop = 0; !stop; count++) {
        CHECK_EQUAL(fetch_and_flush(&w, right, 0, MPI_SUM, 1), count);
        stop = access(argv[1], F_OK) == 0;
        MPI_Allreduce(MPI_IN_PLACE, &stop, 1, MPI_INT, MPI_LOR, MPI_COMM_WORLD);
        if (count == 0 && rank == 0) puts("running");
        fflush(stdout);
        usleep(1000);
    }
    MPI_Win_unlock_all(w.win);
    window_close(&w);
    return test_finish();
}

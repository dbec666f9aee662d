// ranks: 2 300
// env: FARSIDE_NODES=300 FARSIDE_MTL=tcp
// Every rank calls rank 0 at once, while it is busy. They sleep until it answers: if hundreds kept
// waking to look, rank 0 would hardly get a core to answer them on.
#include "check.h"

#include <sys/resource.h>
#include <unistd.h>

// A rank that naps wakes 250 times a second, and one that sleeps once.
enum { BUSY_US = 1200000, MOST_WAKINGS = 100 };

static long wakings(void) {
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

int main(void) {
    test_start();
    if (rank == 0) {
        usleep(BUSY_US);
        for (int source = 1, value; source < ranks; source++) {
            MPI_Recv(&value, 1, MPI_INT, source, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            CHECK_EQUAL(value, source);
        }
    } else {
        long before = wakings();
        MPI_Ssend(&rank, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
        CHECK(wakings() - before < MOST_WAKINGS);
    }
    return test_finish();
}

// ranks: 3
// routes: default tcp
// What programs that run on other MPIs count on, beyond what the standard says plainly.
#include "check.h"

// Enough rounds that the barrier also goes through shared memory.
static void a_nonblocking_collective_passes_a_barrier(void) {
    for (int round = 0; round < 40; round++) {
        MPI_Request request;
        int sum = round;
        bool is_early = rank == round % ranks;
        if (!is_early) MPI_Barrier(MPI_COMM_WORLD);
        MPI_Iallreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &request);
        if (is_early) MPI_Barrier(MPI_COMM_WORLD);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        CHECK_EQUAL(sum, round * ranks);
    }
}

static void an_empty_status_has_no_error(void) {
    MPI_Request none = MPI_REQUEST_NULL;
    MPI_Status statuses[3];
    int index, flag;
    for (size_t i = 0; i < LENGTH(statuses); i++) statuses[i].MPI_ERROR = MPI_ERR_OTHER;
    MPI_Waitany(1, &none, &index, &statuses[0]);
    MPI_Testany(1, &none, &index, &flag, &statuses[1]);
    MPI_Request_get_status_any(1, &none, &index, &flag, &statuses[2]);
    for (size_t i = 0; i < LENGTH(statuses); i++) CHECK_EQUAL(statuses[i].MPI_ERROR, MPI_SUCCESS);
}

int main(void) {
    test_start();
    a_nonblocking_collective_passes_a_barrier();
    an_empty_status_has_no_error();
    return test_finish();
}

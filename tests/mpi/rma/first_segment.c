// ranks: 4
// routes: default tcp double-mixed
// MPI_Win_shared_query with MPI_PROC_NULL answers for the lowest rank with memory, on every node.
#include "../check.h"

int main(void) {
    test_start();
    MPI_Win win;
    MPI_Aint bytes, bytes_of_first;
    void *mine, *found, *first;
    int unit;
    MPI_Win_allocate(rank * 8, rank + 1, MPI_INFO_NULL, MPI_COMM_WORLD, &mine, &win);
    MPI_Win_shared_query(win, 1, &bytes_of_first, &unit, &first);
    MPI_Win_shared_query(win, MPI_PROC_NULL, &bytes, &unit, &found);
    CHECK(unit == 2 && bytes == bytes_of_first && found == first);
    if (rank == 1) CHECK(bytes == 8 && found == mine);
    MPI_Win_free(&win);
    return test_finish();
}

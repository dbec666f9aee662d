// Ten thousand windows live at once.
// routes: default mixed ofi-tcp
#include "windows.h"

int main(void) {
    enum { COUNT = 10000 };
    static MPI_Win wins[COUNT];
    static int *bases[COUNT], created[COUNT];
    test_start();
    for (int i = 0; i < COUNT; i++) {
        if (i % 2)
            MPI_Win_allocate(sizeof(int), 1, MPI_INFO_NULL, MPI_COMM_WORLD, &bases[i], &wins[i]);
        else
            MPI_Win_create(bases[i] = &created[i], sizeof(int), 1, MPI_INFO_NULL, MPI_COMM_WORLD,
                           &wins[i]);
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, right, 0, wins[i]);
        MPI_Put(&i, 1, MPI_INT, right, 0, 1, MPI_INT, wins[i]);
        MPI_Win_unlock(right, wins[i]);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    for (int i = 0; i < COUNT; i++) {
        CHECK_EQUAL(*bases[i], i);
        MPI_Win_free(&wins[i]);
    }
    return test_finish();
}

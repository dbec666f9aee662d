// An epoch with no operation starts connections that nothing waits for. The job still ends cleanly.
// ranks: 2 3
// routes: all roce-ucx
#include "windows.h"

int main(void) {
    test_start();
    window w = window_open(ON_MALLOC, 1);
    for (int target = 0; target < rank; target++) {
        CHECK_EQUAL(MPI_Win_lock(MPI_LOCK_SHARED, target, MPI_MODE_NOCHECK, w.win), MPI_SUCCESS);
        CHECK_EQUAL(MPI_Win_unlock(target, w.win), MPI_SUCCESS);
    }
    window_close(&w);
    return test_finish();
}

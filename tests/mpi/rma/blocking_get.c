// routes: all
// env: FARSIDE_BLOCKING_GET=1
// With the setting, a get under MPI_Win_lock has its data when it returns.
#include "windows.h"

#include <mpi-ext.h>

enum { BYTES = 1 << 16 };

int main(void) {
    test_start();
    for (flavor kind = 0; kind < FLAVORS; kind++) {
        window w = window_open(kind, BYTES);
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, w.win);
        memset(w.base, rank + 1, BYTES);
        MPI_Win_unlock(rank, w.win);
        MPI_Barrier(MPI_COMM_WORLD);

        MPI_Win_lock(MPI_LOCK_SHARED, right, 0, w.win);
        for (int bytes = 1; bytes <= BYTES; bytes *= 16) {
            char *got = must_allocate(bytes);
            MPI_Get(got, bytes, MPI_BYTE, right, at(&w, right, 0), bytes, MPI_BYTE, w.win);
            CHECK(got[0] == right + 1 && got[bytes - 1] == right + 1);
            memset(got, 0, bytes);
            MPIX_Get_notify(got, bytes, MPI_BYTE, right, at(&w, right, 0), bytes, MPI_BYTE, 0,
                            w.win);
            CHECK(got[0] == right + 1 && got[bytes - 1] == right + 1);
            free(got);
        }
        MPI_Win_unlock(right, w.win);
        window_close(&w);
    }
    return test_finish();
}

// routes: all
// env: FARSIDE_ALLOW_DETACHED=1
// Memory stays within reach after it is detached, if the setting says so. See dynamic.c without it.
#include "windows.h"

static MPI_Win win;

static int put_at_right(long value, MPI_Aint address) {
    int code = MPI_Put(&value, 1, MPI_LONG, right, address, 1, MPI_LONG, win);
    settle(win);
    return code;
}

int main(void) {
    test_start();
    static long memory[2000];
    MPI_Aint mine, theirs;
    MPI_Get_address(memory, &mine);
    MPI_Sendrecv(&mine, 1, MPI_AINT, left, 0, &theirs, 1, MPI_AINT, right, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    MPI_Win_lock_all(0, win);

    // Each region overlaps the last, which the peer still knows. Nothing waits before a detach.
    for (int cells = 1; cells <= 20; cells++) {
        CHECK_ERROR(MPI_Win_attach(win, memory, cells * sizeof *memory), MPI_SUCCESS);
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Win_detach(win, memory);
        CHECK_ERROR(put_at_right(cells, theirs + (cells - 1) * sizeof *memory), MPI_SUCCESS);
        CHECK_EQUAL(memory[cells - 1], cells);
    }
    CHECK_ERROR(put_at_right(-1, theirs + 20 * sizeof *memory), MPI_ERR_RMA_RANGE);
    CHECK_ERROR(MPI_Win_detach(win, memory), MPI_ERR_BASE);

    // The put is still on its way, with the region's key, when the region is detached.
    MPI_Win_attach(win, memory, sizeof *memory);
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK_ERROR(MPI_Put(&mine, 1, MPI_AINT, right, theirs, 1, MPI_AINT, win), MPI_SUCCESS);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_detach(win, memory);
    MPI_Barrier(MPI_COMM_WORLD);
    settle(win);
    MPI_Sendrecv_replace(&mine, 1, MPI_AINT, right, 0, left, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    CHECK_EQUAL(memory[0], mine);

    // A window remembers only so many.
    for (size_t cell = 100; cell < LENGTH(memory); cell++) {
        MPI_Win_attach(win, &memory[cell], sizeof *memory);
        MPI_Win_detach(win, &memory[cell]);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK_ERROR(put_at_right(-1, theirs), MPI_ERR_RMA_RANGE);
    CHECK_ERROR(put_at_right(7, theirs + sizeof memory - sizeof *memory), MPI_SUCCESS);
    CHECK_EQUAL(memory[LENGTH(memory) - 1], 7);
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
    return test_finish();
}

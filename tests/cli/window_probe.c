// window_probe BYTES [COMPONENT]: rank 0 puts to the last rank's created window, gets it back, and
// prints the window's component. COMPONENT is asked for by the info key.
#include "../mpi/rma/windows.h"

int main(int argc, char **argv) {
    test_start();
    int bytes = (int)strtol(argv[1], NULL, 10), length = MPI_MAX_INFO_VAL, found;
    char *memory = must_allocate((size_t)bytes), *data = must_allocate((size_t)bytes),
         component[MPI_MAX_INFO_VAL];
    MPI_Info info = info_with(argc > 2 ? "farside_osc" : "unused", argc > 2 ? argv[2] : "1");
    MPI_Win win;
    MPI_Win_create(memory, bytes, 1, info, MPI_COMM_WORLD, &win);
    MPI_Info_free(&info);
    if (rank == 0) {
        memset(data, 7, (size_t)bytes);
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, left, 0, win);
        MPI_Put(data, bytes, MPI_BYTE, left, test_setting("TEST_DISPLACEMENT", 0), bytes, MPI_BYTE,
                win);
        MPI_Win_flush(left, win);
        memset(data, 0, (size_t)bytes);
        MPI_Get(data, bytes, MPI_BYTE, left, 0, bytes, MPI_BYTE, win);
        MPI_Win_unlock(left, win);
        for (int i = 0; i < bytes; i++) CHECK_EQUAL(data[i], 7);
        MPI_Win_get_info(win, &info);
        MPI_Info_get_string(info, "farside_osc", &length, component, &found);
        MPI_Info_free(&info);
        puts(component);
    }
    MPI_Win_free(&win);
    free(memory);
    free(data);
    return test_finish();
}

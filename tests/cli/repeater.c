// repeater put|get|fetch-and-op|flush COUNT: rank 0 repeats an 8-byte operation on rank 1, with a
// flush after each burst, and has callgrind count only that.
#include "../mpi/rma/windows.h"

#include <valgrind/callgrind.h>

static void repeat(const char *what, long count, MPI_Win win) {
    long burst = strcmp(what, "flush") == 0 ? 1 : 32;
    int64_t operand = 1, result;
    for (long i = 1; i <= count; i++) {
        if (strcmp(what, "get") == 0)
            MPI_Get(&result, 1, MPI_INT64_T, 1, 0, 1, MPI_INT64_T, win);
        else if (strcmp(what, "fetch-and-op") == 0)
            MPI_Fetch_and_op(&operand, &result, MPI_INT64_T, 1, 0, MPI_SUM, win);
        else
            MPI_Put(&operand, 1, MPI_INT64_T, 1, 8 * (i % burst), 1, MPI_INT64_T, win);
        if (i % burst == 0) MPI_Win_flush(1, win);
    }
}

int main(int argc, char **argv) {
    test_start();
    CHECK(argc == 3);
    window w = window_open(ALLOCATED, 4096);
    MPI_Win_lock_all(0, w.win);
    if (rank == 0) {
        repeat(argv[1], 64, w.win);
        CALLGRIND_START_INSTRUMENTATION;
        repeat(argv[1], strtol(argv[2], NULL, 10), w.win);
        CALLGRIND_STOP_INSTRUMENTATION;
    }
    MPI_Win_unlock_all(w.win);
    window_close(&w);
    return test_finish();
}

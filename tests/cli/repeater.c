// repeater put|get|fetch-and-op|mixture|large-put COUNT [BURST]: rank 0 repeats an operation on
// rank 1, with a flush after each burst. After TEST_ROUNDS of them to warm up, it marks the loop
// for callgrind and for strace.
#include "../mpi/rma/windows.h"

#include <valgrind/callgrind.h>

enum { LARGE_BYTES = 1 << 20 };

static void repeat(const char *what, long count, long burst, char *large, MPI_Win win) {
    int64_t operand = 1, result;
    bool is_mixture = strcmp(what, "mixture") == 0;
    for (long i = 1; i <= count; i++) {
        if (is_mixture) what = (const char *[]){"put", "get", "fetch-and-op"}[i % 3];
        if (strcmp(what, "get") == 0)
            MPI_Get(&result, 1, MPI_INT64_T, 1, 0, 1, MPI_INT64_T, win);
        else if (strcmp(what, "fetch-and-op") == 0)
            MPI_Fetch_and_op(&operand, &result, MPI_INT64_T, 1, 0, MPI_SUM, win);
        else if (strcmp(what, "large-put") == 0)
            MPI_Put(large, LARGE_BYTES, MPI_BYTE, 1, 0, LARGE_BYTES, MPI_BYTE, win);
        else
            MPI_Put(&operand, 1, MPI_INT64_T, 1, 8 * (i % burst), 1, MPI_INT64_T, win);
        if (i % burst == 0) MPI_Win_flush(1, win);
    }
}

int main(int argc, char **argv) {
    test_start();
    CHECK(argc == 3 || argc == 4);
    long count = strtol(argv[2], NULL, 10), burst = argc == 4 ? strtol(argv[3], NULL, 10) : 32;
    window w = window_open(ALLOCATED, LARGE_BYTES);
    char *large = must_allocate(LARGE_BYTES);
    MPI_Win_lock_all(0, w.win);
    if (rank == 0) {
        repeat(argv[1], test_setting("TEST_ROUNDS", 64), burst, large, w.win);
        getpgrp();
        CALLGRIND_START_INSTRUMENTATION;
        repeat(argv[1], count, burst, large, w.win);
        CALLGRIND_STOP_INSTRUMENTATION;
        getppid();
    }
    MPI_Win_unlock_all(w.win);
    window_close(&w);
    free(large);
    return test_finish();
}

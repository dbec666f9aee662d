// How many packets a soft-RoCE device sends for each one-sided operation, in both directions.
// Standard MPI only. Both ranks use the one device, and nothing else may.
//
//     mpiexec -n 2 packets /sys/class/infiniband/rxe0/ports/1/hw_counters/sent_pkts
#include <mpi.h>

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { OPERATIONS = 512, BURST = 64 };
typedef enum { PUT, PUT_BURST, GET, FETCH_AND_OP, LOCKED_PUT, KINDS } kind;

static const char *const names[KINDS] = {"put", "put-in-burst", "get", "fetch-and-op",
                                         "lock-put-unlock"};

// The kernel caches the counter for some milliseconds.
static long read_counter(const char *path) {
    char text[32];
    usleep(100000);
    FILE *file = fopen(path, "re");
    if (!file || !fgets(text, sizeof text, file)) {
        perror(path);
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
        exit(EXIT_FAILURE);
    }
    fclose(file);
    return strtol(text, NULL, 10);
}

static void operate(kind what, int count, MPI_Win win) {
    int64_t word = 1, result;
    for (int i = 1; i <= count; i++) {
        if (what == LOCKED_PUT) MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, win);
        if (what == GET)
            MPI_Get(&result, 1, MPI_INT64_T, 1, 0, 1, MPI_INT64_T, win);
        else if (what == FETCH_AND_OP)
            MPI_Fetch_and_op(&word, &result, MPI_INT64_T, 1, 0, MPI_SUM, win);
        else
            MPI_Put(&word, 1, MPI_INT64_T, 1, i % BURST, 1, MPI_INT64_T, win);
        if (what == LOCKED_PUT)
            MPI_Win_unlock(1, win);
        else if (what != PUT_BURST || i % BURST == 0)
            MPI_Win_flush(1, win);
    }
}

static void count_packets(kind what, const char *counter, MPI_Win win) {
    if (what != LOCKED_PUT) MPI_Win_lock_all(0, win);
    operate(what, BURST, win); // makes the connection
    long before = read_counter(counter);
    operate(what, OPERATIONS, win);
    printf("%s %.2f\n", names[what], (double)(read_counter(counter) - before) / OPERATIONS);
    if (what != LOCKED_PUT) MPI_Win_unlock_all(win);
}

int main(int argc, char **argv) {
    static int64_t words[BURST];
    int rank;
    MPI_Win win;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (argc != 2) {
        fputs("usage: mpiexec -n 2 packets COUNTER-FILE\n", stderr);
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
    MPI_Win_create(words, sizeof words, sizeof *words, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    for (kind what = 0; rank == 0 && what < KINDS; what++) count_packets(what, argv[1], win);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_free(&win);
    return MPI_Finalize();
}

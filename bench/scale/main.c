// A small job: starts, makes one window, puts to both neighbours and ends. Rank 0 prints the
// slowest rank's milliseconds in MPI_Init and in MPI_Win_allocate, and the mean resident and
// proportional KiB of a rank. Standard MPI only.
#include <mpi.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static double now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static double memory_kib(const char *label) {
    char line[256];
    double kib = 0;
    FILE *sizes = fopen("/proc/self/smaps_rollup", "r");
    if (!sizes) return kib;
    while (fgets(line, sizeof line, sizes))
        if (strncmp(line, label, strlen(label)) == 0) kib = strtod(line + strlen(label), NULL);
    fclose(sizes);
    return kib;
}

int main(int argc, char **argv) {
    double times[2] = {-now_ms()};
    MPI_Init(&argc, &argv);
    times[0] += now_ms();
    int rank, size, *from;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int left = (rank + size - 1) % size, right = (rank + 1) % size;

    MPI_Win win;
    MPI_Barrier(MPI_COMM_WORLD);
    times[1] = -now_ms();
    MPI_Win_allocate(2 * sizeof *from, sizeof *from, MPI_INFO_NULL, MPI_COMM_WORLD, &from, &win);
    times[1] += now_ms();
    MPI_Win_fence(0, win);
    MPI_Put(&rank, 1, MPI_INT, right, 0, 1, MPI_INT, win);
    MPI_Put(&rank, 1, MPI_INT, left, 1, 1, MPI_INT, win);
    MPI_Win_fence(0, win);
    if (from[0] != left || from[1] != right) {
        fprintf(stderr, "rank %d got the wrong values\n", rank);
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }

    double memory[] = {memory_kib("Rss:") / size, memory_kib("Pss:") / size};
    MPI_Allreduce(MPI_IN_PLACE, times, 2, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, memory, 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0) printf("%f %f %f %f\n", times[0], times[1], memory[0], memory[1]);
    MPI_Win_free(&win);
    return MPI_Finalize();
}

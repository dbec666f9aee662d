// Put and get between two ranks, each followed by a flush. Standard MPI only.
#include <mpi.h>

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ORIGIN, TARGET, LARGEST = 1 << 20, SAMPLES = 5 };
static const double SAMPLE_SECONDS = 0.005;

static char local[LARGEST], created_memory[LARGEST];

static double time_batch(MPI_Win win, bool puts, int bytes, long count) {
    double start = MPI_Wtime();
    for (long i = 0; i < count; i++) {
        if (puts)
            MPI_Put(local, bytes, MPI_BYTE, TARGET, 0, bytes, MPI_BYTE, win);
        else
            MPI_Get(local, bytes, MPI_BYTE, TARGET, 0, bytes, MPI_BYTE, win);
        MPI_Win_flush(TARGET, win);
    }
    return MPI_Wtime() - start;
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_seconds(MPI_Win win, bool puts, int bytes) {
    long count = 1;
    time_batch(win, puts, bytes, count);
    while (time_batch(win, puts, bytes, count) < SAMPLE_SECONDS) count *= 2;
    double samples[SAMPLES];
    for (int i = 0; i < SAMPLES; i++)
        samples[i] = time_batch(win, puts, bytes, count) / (double)count;
    qsort(samples, SAMPLES, sizeof *samples, ascending);
    return samples[SAMPLES / 2];
}

static char pattern(int bytes, int index) { return (char)((bytes + index) % 127 + 1); }

// The gets must bring back what the puts took there.
static void print_row(MPI_Win win, const char *flavor, const char *component, int bytes) {
    for (int i = 0; i < bytes; i++) local[i] = pattern(bytes, i);
    double put = median_seconds(win, true, bytes);
    memset(local, 0, sizeof local);
    double get = median_seconds(win, false, bytes);
    for (int i = 0; i < bytes; i++) {
        if (local[i] == pattern(bytes, i)) continue;
        fprintf(stderr, "farside-bench: byte %d of %d came back wrong\n", i, bytes);
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
    printf("%-9s %-9s %8d %10.3f %10.3f %10.0f %10.0f\n", flavor, component, bytes, put * 1e6,
           get * 1e6, bytes / put / 1e6, bytes / get / 1e6);
}

static void measure(MPI_Win win, const char *flavor, int rank) {
    char component[32] = "unknown";
    int length = sizeof component, found;
    MPI_Info info;
    MPI_Win_get_info(win, &info);
    MPI_Info_get_string(info, "farside_osc", &length, component, &found);
    MPI_Info_free(&info);
    MPI_Win_lock_all(0, win);
    const int sizes[] = {8, 512, 32768, LARGEST};
    for (size_t i = 0; rank == ORIGIN && i < sizeof sizes / sizeof *sizes; i++)
        print_row(win, flavor, component, sizes[i]);
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
}

int main(int argc, char **argv) {
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (size < 2) {
        fputs("farside-bench needs two ranks: mpiexec -n 2 farside-bench\n", stderr);
        MPI_Finalize();
        return EXIT_FAILURE;
    }
    if (rank == ORIGIN)
        printf("%-9s %-9s %8s %10s %10s %10s %10s\n", "window", "component", "bytes", "put us",
               "get us", "put MB/s", "get MB/s");
    void *base;
    MPI_Win win;
    MPI_Win_allocate(LARGEST, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win);
    measure(win, "allocated", rank);
    MPI_Win_create(created_memory, LARGEST, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    measure(win, "created", rank);
    return MPI_Finalize();
}

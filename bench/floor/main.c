// Times operations that the kernel or the memory system binds, in turn with bare code. Two ranks on
// one host; they use loopback TCP if MPI puts them on different nodes, and otherwise shared memory.
#include "floor.h"

#include <stdio.h>
#include <stdlib.h>

enum { SAMPLES = 101 };

const char program_name[] = "farside-bench-floor";

double *origin, *target;
MPI_Win win;

void require(bool has_succeeded, const char *call) {
    if (has_succeeded) return;
    perror(call);
    MPI_Abort(MPI_COMM_WORLD, 1);
}

void exchange_puts(int bytes) {
    MPI_Put(origin, bytes, MPI_BYTE, !rank, 0, bytes, MPI_BYTE, win);
    MPI_Win_flush(!rank, win);
}

static double time_of(void (*operation)(void), int repeats) {
    MPI_Barrier(MPI_COMM_WORLD);
    double start = now();
    for (int i = 0; i < repeats; i++) operation();
    double seconds = (now() - start) / repeats;
    MPI_Barrier(MPI_COMM_WORLD); // a target serves the other's last operations here
    return seconds;
}

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double samples[SAMPLES]) {
    qsort(samples, SAMPLES, sizeof *samples, by_value);
    return samples[SAMPLES / 2];
}

void compare(const char *name, void (*by_mpi)(void), void (*bare)(void), int repeats) {
    double ours[SAMPLES], theirs[SAMPLES], ratios[SAMPLES];
    for (int i = 0; i < SAMPLES; i++) {
        ours[i] = time_of(by_mpi, repeats);
        theirs[i] = time_of(bare, repeats);
        ratios[i] = theirs[i] / ours[i];
    }
    if (rank == 0)
        printf("%-60s %9.2f %9.2f %6.2f\n", name, median(ours) * 1e6, median(theirs) * 1e6,
               median(ratios));
}

int main(void) {
    job_start(false);
    if (ranks != 2) job_abort("this needs exactly two ranks");
    bool is_on_one_node = job_is_on_one_node();
    origin = allocate(STREAM, 1);
    target = allocate(STREAM, 1);
    for (size_t i = 0; i < STREAM / sizeof(double); i++) origin[i] = target[i] = 1;
    MPI_Win_create(target, STREAM, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_lock_all(0, win);
    if (rank == 0) printf("%-60s %9s %9s %6s\n", "Microseconds", "MPI", "Bare", "Ratio");
    is_on_one_node ? compare_on_node() : compare_over_tcp();
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
    free(origin);
    free(target);
    return MPI_Finalize();
}

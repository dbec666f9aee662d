// Ranks work for unequal times and then meet at a barrier, so that in each step some must wait.
// Rank 0 prints the mean microseconds of a step. A median would hide the few steps in which a rank
// has lost its core, and those are the ones that matter here. Standard MPI only.
#include "../common/job.h"

#include <stdio.h>

enum { STEPS_BETWEEN_VOTES = 32 };
static const double SHORT_WORK = 50e-6, LONG_WORK = 100e-6, RUN_SECONDS = 1;

const char program_name[] = "uneven";

// The ranks take turns at being late.
static void run_step(long step) {
    compute_for(step % ranks == rank ? LONG_WORK : SHORT_WORK);
    MPI_Barrier(MPI_COMM_WORLD);
}

static bool is_past_on_any_rank(double deadline) {
    int is_past = now() > deadline;
    MPI_Allreduce(MPI_IN_PLACE, &is_past, 1, MPI_INT, MPI_LOR, MPI_COMM_WORLD);
    return is_past;
}

int main(void) {
    job_start(false);
    MPI_Barrier(MPI_COMM_WORLD);
    double start = now();
    long steps = 0;
    do run_step(steps++);
    while (steps % STEPS_BETWEEN_VOTES || !is_past_on_any_rank(start + RUN_SECONDS));
    if (rank == 0) printf("%.1f\n", (now() - start) / (double)steps * 1e6);
    return MPI_Finalize();
}

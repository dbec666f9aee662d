// Work stealing with counters. Each rank owns a range of tasks, and a counter of how many are
// taken. A fetch-and-add takes the next, so a rank that runs out can take another's tasks while
// their owner computes. The tasks count the primes below a million; later ones take longer.
//
//     mpicc work_stealing.c -o work_stealing && mpiexec -n 4 ./work_stealing
#include <mpi.h>

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { TASKS = 1000, NUMBERS_PER_TASK = 1000, PRIMES_BELOW_A_MILLION = 78498 };
enum { PRIMES, DONE, STOLEN, TOTALS };

static bool is_prime(int number) {
    for (int divisor = 2; divisor * divisor <= number; divisor++)
        if (number % divisor == 0) return false;
    return number >= 2;
}

static int run_task(int task) {
    int primes = 0;
    for (int i = 0; i < NUMBERS_PER_TASK; i++) primes += is_prime(task * NUMBERS_PER_TASK + i);
    return primes;
}

static int first_task(int owner, int ranks) { return (int)((long)TASKS * owner / ranks); }

// False once the owner has no task left.
static bool take_task(MPI_Win counters, int owner, int ranks, int *task) {
    const int one = 1;
    int taken;
    MPI_Fetch_and_op(&one, &taken, MPI_INT, owner, 0, MPI_SUM, counters);
    MPI_Win_flush(owner, counters);
    *task = first_task(owner, ranks) + taken;
    return *task < first_task(owner + 1, ranks);
}

int main(int argc, char **argv) {
    int rank, ranks, *taken, totals[TOTALS] = {0};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    MPI_Win win;
    MPI_Win_allocate(sizeof *taken, sizeof *taken, MPI_INFO_NULL, MPI_COMM_WORLD, &taken, &win);
    MPI_Win_lock_all(MPI_MODE_NOCHECK, win);
    *taken = 0;
    MPI_Win_sync(win);
    MPI_Barrier(MPI_COMM_WORLD); // nobody takes a task before every counter is set

    // Our own tasks first, and then those of each other rank in turn.
    for (int distance = 0; distance < ranks; distance++) {
        for (int task; take_task(win, (rank + distance) % ranks, ranks, &task);) {
            totals[PRIMES] += run_task(task);
            totals[DONE]++;
            totals[STOLEN] += distance > 0;
        }
    }
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);

    MPI_Allreduce(MPI_IN_PLACE, totals, TOTALS, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    bool is_right = totals[DONE] == TASKS && totals[PRIMES] == PRIMES_BELOW_A_MILLION;
    if (rank == 0)
        printf("work_stealing: %d tasks on %d ranks, %d stolen, %d primes: %s\n", totals[DONE],
               ranks, totals[STOLEN], totals[PRIMES], is_right ? "right" : "wrong");
    MPI_Finalize();
    return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}

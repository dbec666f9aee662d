// Rank 0 issues one-word operations to rank 1, first from one thread and then from two, and prints
// a line for each row: its name, and both rates in millions of operations a second. The arguments
// name the flavors of window. Standard MPI only.
//
// Rank 1 sleeps meanwhile, so that two cores are enough. The ranks must not be bound to one each.
#include "../common/job.h"
#include "../common/window.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { ORIGIN, TARGET, RANKS };
enum { THREADS = 2, BURST = 16, BURSTS_BETWEEN_CLOCK_READS = 16 };

// Each thread has 64 KiB to itself, so that an MPI which locks ranges for its atomics can tell the
// threads apart.
enum { PART_WORDS = 8192 };

static const double RUN_SECONDS = 0.1;

const char program_name[] = "threads";

typedef struct {
    const char *name;
    bool shares_a_window, flushes_all;
} arrangement;

static const arrangement arrangements[] = {
    {"two-windows"},
    {"two-windows-flush-all", .flushes_all = true},
    {"one-window", .shares_a_window = true},
};

static const rma_operation timed_operations[] = {PUT, GET, FETCH_AND_OP};

typedef struct {
    _Alignas(128) const window *w; // the threads write no common cache line
    size_t first;                  // the index of this thread's part in the window
    rma_operation operation;
    bool flushes_all;
    word sent[BURST], fetched[BURST];
    word bursts;
} worker;

static void issue_burst(worker *self) {
    MPI_Win win = self->w->win;
    for (size_t i = 0; i < BURST; i++) {
        MPI_Aint place = window_displacement(self->w, TARGET, self->first + i);
        if (self->operation == PUT)
            MPI_Put(&self->sent[i], 1, WORD_TYPE, TARGET, place, 1, WORD_TYPE, win);
        else if (self->operation == GET)
            MPI_Get(&self->fetched[i], 1, WORD_TYPE, TARGET, place, 1, WORD_TYPE, win);
        else
            MPI_Fetch_and_op(&self->sent[i], &self->fetched[i], WORD_TYPE, TARGET, place, MPI_SUM,
                             win);
    }
    self->flushes_all ? MPI_Win_flush_all(win) : MPI_Win_flush(TARGET, win);
    self->bursts++;
}

static void *work(void *self) {
    for (double end = now() + RUN_SECONDS; now() < end;)
        for (int i = 0; i < BURSTS_BETWEEN_CLOCK_READS; i++) issue_burst(self);
    return NULL;
}

static word word_after(const worker *self, size_t i, word bursts) {
    if (self->operation == PUT) return self->sent[i];
    word added = self->operation == FETCH_AND_OP ? bursts * self->sent[i] : 0;
    return initial_word(TARGET, self->first + i) + added;
}

static void verify(const worker *self) {
    word found[BURST];
    MPI_Get(found, BURST, WORD_TYPE, TARGET, window_displacement(self->w, TARGET, self->first),
            BURST, WORD_TYPE, self->w->win);
    MPI_Win_flush(TARGET, self->w->win);
    for (size_t i = 0; i < BURST; i++) {
        verify_word("the window", i, found[i], word_after(self, i, self->bursts));
        if (fetches(self->operation))
            verify_word("the result", i, self->fetched[i], word_after(self, i, self->bursts - 1));
    }
}

// Returns millions of operations a second.
static double run_workers(worker *workers, int threads) {
    pthread_t ids[THREADS];
    word bursts = 0;
    double start = now();
    for (int i = 0; i < threads; i++)
        if (pthread_create(&ids[i], NULL, work, &workers[i]) != 0)
            job_abort("cannot start a thread");
    for (int i = 0; i < threads; i++) pthread_join(ids[i], NULL);
    double seconds = now() - start;
    for (int i = 0; i < threads; i++) {
        verify(&workers[i]);
        bursts += workers[i].bursts;
    }
    return (double)(bursts * BURST) / seconds / 1e6;
}

static double originate(const window *windows, rma_operation operation, const arrangement *how,
                        int threads) {
    worker workers[THREADS];
    for (size_t t = 0; t < THREADS; t++) {
        workers[t] = (worker){&windows[how->shares_a_window ? 0 : t], t * PART_WORDS, operation,
                              how->flushes_all};
        for (size_t i = 0; i < BURST; i++) workers[t].sent[i] = sent_word(TARGET, i);
    }
    return run_workers(workers, threads);
}

// An MPI that needs its target's help gets it only after the sleep, which its rate then shows.
static double measure_rate(window *windows, rma_operation operation, const arrangement *how,
                           int threads) {
    double rate = 0;
    for (int i = 0; i < THREADS; i++) window_reset(&windows[i]);
    for (int i = 0; i < THREADS; i++) MPI_Win_lock_all(0, windows[i].win);
    MPI_Barrier(MPI_COMM_WORLD); // or waiting for a lock could use up the sleep before the timing
    if (rank == ORIGIN)
        rate = originate(windows, operation, how, threads);
    else
        nanosleep(&(struct timespec){.tv_nsec = (long)(1.05e9 * RUN_SECONDS)}, NULL);
    for (int i = 0; i < THREADS; i++) MPI_Win_unlock_all(windows[i].win);
    if (!data_was_right()) job_abort("the data is wrong");
    return rate;
}

static void print_rows(window_flavor flavor) {
    window windows[THREADS];
    for (int i = 0; i < THREADS; i++) windows[i] = window_create(flavor, THREADS * PART_WORDS);
    for (size_t i = 0; i < LENGTH(timed_operations); i++) {
        for (const arrangement *how = arrangements; how < arrangements + LENGTH(arrangements);
             how++) {
            double one = measure_rate(windows, timed_operations[i], how, 1);
            double two = measure_rate(windows, timed_operations[i], how, THREADS);
            if (rank == ORIGIN)
                printf("%s %s %s\t%.4g\t%.4g\n", operations[timed_operations[i]].name,
                       flavors[flavor].name, how->name, one, two);
            fflush(stdout);
        }
    }
    for (int i = 0; i < THREADS; i++) window_free(&windows[i]);
}

static window_flavor flavor_named(const char *name) {
    window_flavor flavor = 0;
    while (flavor < FLAVORS && strcmp(flavors[flavor].name, name) != 0) flavor++;
    return flavor;
}

static int run(int count, char **names) {
    if (ranks != RANKS) return job_refuse("run this with two ranks");
    if (!job_allows_threads()) return job_refuse("this MPI has no MPI_THREAD_MULTIPLE");
    bool are_flavors = count > 0;
    for (int i = 0; i < count; i++) are_flavors &= flavor_named(names[i]) < FLAVORS;
    if (!are_flavors) return job_refuse("name flavors of window, such as allocate and create");
    for (int i = 0; i < count; i++) print_rows(flavor_named(names[i]));
    return 0;
}

int main(int argc, char **argv) {
    job_start(true);
    int status = run(argc - 1, argv + 1);
    MPI_Finalize();
    return status;
}

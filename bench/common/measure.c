#include "measure.h"

#include "job.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

// Slow rounds may overrun the budget to give enough samples, but only by so many times.
enum { ENOUGH_SAMPLES = 5, LONGEST_OVERRUN = 20 };
enum { COUNTED_ROUNDS = 100 };
// Rounds are timed in batches that last this long, so that reading the clock costs under 1%.
static const double SHORTEST_SAMPLE = 5e-6;
static const double WARM_UP_SHARE = 0.1;
static const double COMPUTE_SECONDS = 1e-3;

static struct {
    double seconds;
    int most_samples;
} budget;

static bool counts_paths;

void measure_count_paths(void) { counts_paths = true; }

void measure_set_budget(double seconds, int most_samples) {
    budget.seconds = seconds;
    budget.most_samples = most_samples;
}

// What one thread does in a pass.
typedef struct {
    const workload *work;
    int thread, samples, batch;
    double *seconds; // of each sample
    pthread_t id;
} sampler;

static int threads_of(const workload *work) { return work->threads ? work->threads : 1; }

static void *take_samples(void *argument) {
    const sampler *s = argument;
    double start = now();
    for (int i = 0; i < s->samples; i++) {
        s->work->run_rounds(s->work->state, s->thread, s->batch);
        double end = now();
        s->seconds[i] = end - start;
        start = end;
    }
    return NULL;
}

static void sample_in_threads(const workload *work, int samples, int batch, double *seconds) {
    sampler samplers[MOST_THREADS];
    int threads = threads_of(work);
    for (int i = threads - 1; i >= 0; i--) {
        samplers[i] = (sampler){work, i, samples, batch, seconds + (size_t)i * (size_t)samples};
        if (i == 0)
            take_samples(&samplers[i]);
        else if (pthread_create(&samplers[i].id, NULL, take_samples, &samplers[i]) != 0)
            job_abort("cannot start a thread; choose fewer --threads");
    }
    for (int i = 1; i < threads; i++) pthread_join(samplers[i].id, NULL);
}

// The calls between the spells let a library without asynchronous progress finish at all.
static void compute_until(MPI_Request *request) {
    for (int is_done = false; !is_done; MPI_Test(request, &is_done, MPI_STATUS_IGNORE))
        compute_for(COMPUTE_SECONDS);
}

// Returns how long the slowest rank took.
static double run_pass(const workload *work, int samples, int batch, double *seconds) {
    MPI_Barrier(MPI_COMM_WORLD);
    double start = now();
    if (work->run_rounds) sample_in_threads(work, samples, batch, seconds);
    double elapsed = now() - start;

    MPI_Request request;
    MPI_Iallreduce(MPI_IN_PLACE, &elapsed, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD, &request);
    if (work->computes) compute_until(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    return elapsed;
}

void run_one_round(const workload *work) {
    double ignored[MOST_THREADS];
    run_pass(work, 1, 1, ignored);
}

// Returns the seconds that a round takes once it is warm.
static double warm_up(const workload *work, long *rounds) {
    double ignored[MOST_THREADS];
    run_one_round(work); // the first round pays for connections and page faults
    *rounds = 1;
    // One interruption can make a pass look long enough, so it takes two, and the faster counts.
    double fastest = INFINITY;
    for (int batch = 1, long_passes = 0; long_passes < 2;) {
        double elapsed = run_pass(work, 1, batch, ignored);
        *rounds += batch;
        if (elapsed >= WARM_UP_SHARE * budget.seconds) {
            fastest = fmin(fastest, elapsed / batch);
            long_passes++;
        } else {
            batch *= 2;
            fastest = INFINITY;
            long_passes = 0;
        }
    }
    return fastest;
}

static int ascending(const void *a, const void *b) {
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

static double percentile(const double *sorted, size_t count, size_t percent) {
    return sorted[(count * percent + 99) / 100 - 1];
}

// The percentiles are those of the slowest rank.
static void summarise(const workload *work, double *seconds, double elapsed, bench_timing *t) {
    size_t count = (size_t)threads_of(work) * (size_t)t->samples;
    double per_sample = (double)work->operations * t->batch, times[2] = {0};
    if (work->operations) {
        qsort(seconds, count, sizeof *seconds, ascending);
        times[0] = percentile(seconds, count, 50) / per_sample;
        times[1] = percentile(seconds, count, 99) / per_sample;
    }
    MPI_Allreduce(MPI_IN_PLACE, times, 2, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    t->median = times[0];
    t->p99 = times[1];
    t->rate = per_sample * (double)count / elapsed;
    MPI_Allreduce(MPI_IN_PLACE, &t->rate, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static void count_paths(const workload *work, bench_timing *t) {
    int rounds = (int)fmin(t->samples * t->batch, COUNTED_ROUNDS);
    double ignored[MOST_THREADS];
    paths_start();
    run_pass(work, 1, rounds, ignored);
    t->paths = paths_finish();
    t->rounds += rounds;
}

bench_timing measure(const workload *work) {
    bench_timing t = {0};
    double round = warm_up(work, &t.rounds);
    t.batch = (int)ceil(fmax(SHORTEST_SAMPLE, budget.seconds / budget.most_samples) / round);
    double fitting = budget.seconds / (round * t.batch);
    t.samples = (int)fmax(fitting, fmin(ENOUGH_SAMPLES, ceil(LONGEST_OVERRUN * fitting)));
    t.rounds += (long)t.samples * t.batch;

    double *seconds = allocate((size_t)threads_of(work) * (size_t)t.samples, sizeof *seconds);
    summarise(work, seconds, run_pass(work, t.samples, t.batch, seconds), &t);
    free(seconds);
    if (counts_paths) count_paths(work, &t);
    return t;
}

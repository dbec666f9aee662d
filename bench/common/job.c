#include "job.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { PAGE = 4096, EXIT_USAGE = 2 };

int rank, ranks;
static int ranks_on_node, thread_level;

void job_start(bool wants_threads) {
    // A library may be slower when it allows threads, so ask only when a test has them.
    int wanted = wants_threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE;
    MPI_Init_thread(NULL, NULL, wanted, &thread_level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    MPI_Comm node;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_size(node, &ranks_on_node);
    MPI_Comm_free(&node);
}

bool job_allows_threads(void) { return thread_level == MPI_THREAD_MULTIPLE; }

bool job_is_on_one_node(void) { return ranks_on_node == ranks; }

void job_note(const char *format, ...) {
    if (rank != 0) return;
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s: ", program_name);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}

int job_refuse(const char *why) {
    job_note("%s", why);
    return EXIT_USAGE;
}

void job_abort(const char *why) {
    fprintf(stderr, "%s: rank %d: %s\n", program_name, rank, why);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    abort();
}

void *allocate(size_t count, size_t size) {
    void *memory = aligned_alloc(PAGE, (count * size / PAGE + 1) * PAGE);
    if (!memory) job_abort("out of memory; choose smaller sizes");
    return memset(memory, 0, count * size);
}

double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

void compute_for(double seconds) {
    for (double end = now() + seconds; now() < end;) continue;
}

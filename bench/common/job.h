// What every file of a benchmark needs: who we are, memory, and the clock.
#ifndef BENCH_JOB_H
#define BENCH_JOB_H

#include <mpi.h>

#include <stdbool.h>
#include <stddef.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))

extern const char program_name[]; // each main.c defines it
extern int rank, ranks;

void job_start(bool wants_threads);
bool job_allows_threads(void);
bool job_is_on_one_node(void);

// Prints a line on standard error, from rank 0 only.
__attribute__((format(printf, 1, 2))) void job_note(const char *format, ...);
// Notes what is wrong with the command line, and returns the exit status for that.
int job_refuse(const char *why);
_Noreturn void job_abort(const char *why);

// Zeroed and aligned to a page, so that figures do not depend on where malloc puts a buffer.
void *allocate(size_t count, size_t size);

// Seconds. Not MPI_Wtime, so that every MPI is timed with the same clock.
double now(void);
// Keeps the core busy, outside MPI.
void compute_for(double seconds);

#endif

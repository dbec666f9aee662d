// An operation of MPI's, and bare code that moves the same bytes and does nothing else. Both ranks
// run each of the two.
#ifndef BENCH_FLOOR_H
#define BENCH_FLOOR_H

#include "../common/job.h"

enum { BLOCK = 32 * 1024, STREAM = 1024 * 1024, DOUBLES = BLOCK / sizeof(double) };

// Each has STREAM bytes. The second is the memory of the window, on which all ranks are locked.
extern double *origin, *target;
extern MPI_Win win;

// Times the two in turn, and prints a row.
void compare(const char *name, void (*by_mpi)(void), void (*bare)(void), int repeats);
// Ends the job if a system call has failed.
void require(bool has_succeeded, const char *call);
// Both ranks put to each other, and flush.
void exchange_puts(int bytes);

void compare_on_node(void);
void compare_over_tcp(void);

#endif

// Starting a rank.
#ifndef MPIEXEC_SPAWN_H
#define MPIEXEC_SPAWN_H

#include "job.h"

#include <signal.h>

// `mask` is the signal mask that ranks start with.
void spawn_prepare(const sigset_t *mask);
// Fails the job and returns false if no process could be made.
bool spawn(process *rank);
// Why a rank that has ended never ran its program, or NULL if it did.
const char *spawn_failure(const process *rank);

#endif

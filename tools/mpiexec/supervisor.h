// Running the job: starting its ranks, reaping them, and acting on signals.
#ifndef MPIEXEC_SUPERVISOR_H
#define MPIEXEC_SUPERVISOR_H

// Starts the ranks, serves them until all have ended, and returns the job's exit status.
int supervisor_run(void);

#endif

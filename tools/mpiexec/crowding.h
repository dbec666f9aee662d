// Warns, once in a job, of a rank whose threads outnumber its CPUs while other CPUs are idle.
#ifndef MPIEXEC_CROWDING_H
#define MPIEXEC_CROWDING_H

// For a job whose ranks have started.
void crowding_watch(void);

#endif

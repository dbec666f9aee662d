// Which CPUs each rank may use.
#ifndef MPIEXEC_BINDING_H
#define MPIEXEC_BINDING_H

// Divides this process's own CPUs into cores.
void binding_plan(void);
// Binds the calling process, if the plan binds at all.
void binding_apply(int rank);

#endif

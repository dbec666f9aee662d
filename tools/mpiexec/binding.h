// Which CPUs each rank on this host may use.
#ifndef MPIEXEC_BINDING_H
#define MPIEXEC_BINDING_H

#include "affinity/machine.h"

// How many of this host's parts of a level the job may use.
int binding_count_parts(fs_level level);

void binding_plan(void);
// Binds the calling process, if the plan binds at all.
void binding_apply(int rank);

// How many CPUs the plan gives a rank; 0 if it binds none.
int binding_cpus_of(int rank);
// How many of the job's CPUs it gives to no rank.
int binding_idle_cpus(void);

#endif

// Dividing a host's CPUs among its ranks. This only calculates.
#ifndef MPIEXEC_MAPPING_H
#define MPIEXEC_MAPPING_H

#include "policy.h"

typedef struct {
    cpu_set_t allowed;
    fs_machine machine; // only the levels that the policy names, and cores and threads
} host_cpus;

// How many parts of the level have an allowed CPU.
int mapping_count_parts(const host_cpus *cpus, fs_level level);

// Returns each rank's CPUs, in memory from malloc, or NULL if ranks are not to be bound.
// `threads` says how many each rank will run.
cpu_set_t *mapping_plan(const host_cpus *cpus, const placement_policy *policy, int ranks,
                        const int *threads);

#endif

// What the options say about where ranks go, in the words of Open MPI or of Hydra.
#ifndef MPIEXEC_POLICY_H
#define MPIEXEC_POLICY_H

#include "affinity/machine.h"

// One more level, which has a single part.
#define WHOLE_HOST FS_LEVELS

typedef struct {
    cpu_set_t *entries;
    size_t count;
} cpu_list;

// All zeros is the default.
typedef struct {
    int ranks_per_host;
    bool alternates_hosts;
    bool forbids_oversubscription;

    bool is_mapped;
    fs_level map_level;
    int ranks_per_part; // of that level
    int stride;         // the parts of that level from one rank to the next
    enum { NUMBER_AS_MAPPED, NUMBER_PART_BY_PART, NUMBER_IN_TURN } numbering;

    enum { BIND_BY_DEFAULT, BIND_TO_PART, BIND_TO_LIST, BIND_TO_NONE } binding;
    fs_level bind_level;
    int width;              // the units that each rank gets
    bool width_is_in_parts; // of `bind_level`
    bool threads_are_units; // hardware threads, and not cores
    cpu_list listed;        // the only CPUs to use; with BIND_TO_LIST, an entry for each rank
    bool is_reported;
} placement_policy;

// Each reads the value of the option of that name, and exits on a mistake.
void policy_map_by(placement_policy *policy, const char *value);
void policy_bind_to(placement_policy *policy, const char *value);
void policy_rank_by(placement_policy *policy, const char *value);
void policy_cpu_set(placement_policy *policy, const char *value);

// The level whose parts are handed out to the ranks.
static inline fs_level policy_unit(const placement_policy *policy) {
    if (policy->width_is_in_parts) return policy->bind_level;
    bool names_threads =
        (policy->binding == BIND_TO_PART && policy->bind_level == FS_LEVEL_THREAD) ||
        (policy->is_mapped && policy->map_level == FS_LEVEL_THREAD);
    return policy->threads_are_units || names_threads ? FS_LEVEL_THREAD : FS_LEVEL_CORE;
}

#endif

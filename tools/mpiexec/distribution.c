#include "distribution.h"

#include "allocation.h"
#include "binding.h"
#include "options.h"

// 0 if the options do not say. The other hosts are taken to have the parts that this one has.
static int ranks_per_host(const placement_policy *policy) {
    if (policy->ranks_per_host || !policy->ranks_per_part) return policy->ranks_per_host;
    int64_t ranks = (int64_t)policy->ranks_per_part * binding_count_parts(policy->map_level);
    return (int)FS_MIN(ranks, RANKS_MAX + 1);
}

// A lone program fills the slots.
static void count_ranks(int64_t slots) {
    for (int index = 0; index < options.application_count; index++) {
        application *program = &options.applications[index];
        if (program->ranks == 0)
            program->ranks = options.application_count > 1 ? 1 : (int)FS_MIN(slots, RANKS_MAX + 1);
        options.ranks += program->ranks;
        if (options.ranks > RANKS_MAX) usage_error("a job has at most %d ranks", RANKS_MAX);
    }
    if (options.input_rank >= options.ranks)
        usage_error("--stdin names rank %d, and the job has %d ranks", options.input_rank,
                    options.ranks);
}

void distribution_plan(void) {
    const placement_policy *policy = &options.placement;
    host_list *hosts = &options.hosts;
    bool are_named = hosts->count > 0;
    if (!are_named) *hosts = allocation_hosts();
    int per_host = ranks_per_host(policy);
    if (per_host) hosts_set_slots(hosts, per_host);
    count_ranks(hosts->count && (are_named || per_host) ? hosts_slots(hosts) : FS_MAX(per_host, 1));

    if (policy->forbids_oversubscription && hosts->count && options.ranks > hosts_slots(hosts))
        usage_error("the hosts have %lld slots for %d ranks; the options forbid oversubscription",
                    (long long)hosts_slots(hosts), options.ranks);
    bool alternates = policy->alternates_hosts && options.ranks > 1;
    if (!are_named && !alternates && options.ranks <= allocation_share(hosts)) hosts_clear(hosts);
    if (alternates) hosts_interleave(hosts, options.ranks);
}

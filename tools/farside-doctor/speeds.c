#include "speeds.h"

#include "groups.h"
#include "options.h"

#include <stdlib.h>

// With fewer, most links would touch the one slow node, and the median would be slow too.
enum { FEWEST_NODES = 4 };

static int ascending(const void *a, const void *b) {
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

// Of two middle values it takes the better, since one of four nodes touches half of the links.
spread speeds_spread(const job_facts *job, measure which) {
    double *times = fs_allocate_zeroed((size_t)job->link_count + 1, sizeof *times);
    size_t count = 0;
    for (const link_facts *link = job->links; link < job->links + job->link_count; link++)
        if (link->state == LINK_CHECKED) times[count++] = link->best_ns[which];
    qsort(times, count, sizeof *times, ascending);
    spread found = {0};
    if (count > 0) found = (spread){times[0], times[(count - 1) / 2], times[count - 1]};
    free(times);
    return found;
}

static bool cores_are_shared(const job_facts *job) {
    grouping machines = {0};
    bool is_oversubscribed = false;
    for (int node = 0; node < job->node_count; node++) {
        const node_facts *facts = &job->nodes[node];
        grouping_add(&machines, *facts->boot_id ? facts->boot_id : facts->host, node);
        is_oversubscribed |= facts->is_oversubscribed;
    }
    bool share_machines = machines.count < job->node_count;
    grouping_free(&machines);
    return is_oversubscribed || share_machines;
}

void speeds_compare(job_facts *job) {
    if (job->node_count < FEWEST_NODES)
        job->comparison = TOO_FEW_NODES;
    else if (cores_are_shared(job) && !options.has_slow_factor)
        job->comparison = CORES_ARE_SHARED;
    else
        job->comparison = SPEEDS_COMPARED;
    for (measure which = 0; which < MEASURES; which++)
        job->median_ns[which] = speeds_spread(job, which).median_ns;
}

double speeds_slowdown(const job_facts *job, const link_facts *link, measure which) {
    return link->best_ns[which] / job->median_ns[which];
}

measure speeds_weakest_measure(const job_facts *job, const link_facts *link) {
    measure weakest = 0;
    for (measure which = 1; which < MEASURES; which++)
        if (speeds_slowdown(job, link, which) > speeds_slowdown(job, link, weakest))
            weakest = which;
    return weakest;
}

bool speeds_seems_slow(const job_facts *job, const link_facts *link) {
    return job->comparison == SPEEDS_COMPARED && link->state == LINK_CHECKED &&
           speeds_slowdown(job, link, speeds_weakest_measure(job, link)) > options.slow_factor;
}

bool speeds_is_slow(const job_facts *job, const link_facts *link) {
    return link->measurements > 1 && speeds_seems_slow(job, link);
}

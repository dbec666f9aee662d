// The report on standard output. A job that could not be gathered has no nodes, and only findings.
#ifndef DOCTOR_PRINT_H
#define DOCTOR_PRINT_H

#include "findings.h"

// For each node, its ranks. The caller frees the sets and the array.
static inline number_set *ranks_by_node(const job_facts *job) {
    number_set *ranks = fs_allocate_zeroed((size_t)job->node_count + 1, sizeof *ranks);
    for (int rank = 0; rank < job->rank_count; rank++) set_add(&ranks[job->ranks[rank].node], rank);
    return ranks;
}

void print_text(const job_facts *job, const finding_list *findings);
// docs/doctor.md describes the members.
void print_json(const job_facts *job, const finding_list *findings);

#endif

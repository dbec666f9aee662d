// Agreeing and gathering through the launcher's key-value store, which does not depend on the
// network under test. All of these are collective over the job, and watched.
#ifndef DOCTOR_EXCHANGE_H
#define DOCTOR_EXCHANGE_H

#include "schedule.h"

// This rank's own facts. Only a node's first rank fills in the node and the links.
typedef struct {
    rank_facts rank;
    node_facts node;
    link_facts links[MOST_ROUNDS]; // to its partner in each round, or to NOBODY
} own_facts;

// Whether every rank can go on. Once that is false, no rank may use the network again.
bool exchange_all_can_go_on(bool this_rank_can);

// Each fills in its part of `job` on rank 0. The links may be gathered again.
void exchange_gather_nodes(const own_facts *own, job_facts *job);
void exchange_gather_links(const own_facts *own, job_facts *job);
void exchange_gather_ranks(const own_facts *own, job_facts *job);

// Copies rank 0's record to the other ranks, where it must be zero before. Once in a job.
void exchange_broadcast(void *record, size_t bytes);

// Leaves the launcher, once all ranks have finished with the store.
void exchange_close(void);

#endif

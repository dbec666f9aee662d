// From facts to findings. Nothing here looks at the machine or the network.
#ifndef DOCTOR_DIAGNOSE_H
#define DOCTOR_DIAGNOSE_H

#include "findings.h"

// Links that are dead, that corrupt data, or that are slow.
void diagnose_links(const job_facts *job, finding_list *list);
// What keeps a node from using RDMA, or from using it as the others do.
void diagnose_rdma(const job_facts *job, finding_list *list);
// Which provider of libfabric is used, or why a network that needs one is not.
void diagnose_libfabric(const job_facts *job, finding_list *list);
bool runs_on_native_provider(const job_facts *job);
// Binding, oversubscription, cross-memory attach, and the distance to the card.
void diagnose_placement(const job_facts *job, finding_list *list);

#endif

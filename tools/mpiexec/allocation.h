// The hosts that a batch system has given to the job.
#ifndef MPIEXEC_ALLOCATION_H
#define MPIEXEC_ALLOCATION_H

#include "hosts.h"

// The list is empty unless there are several.
host_list allocation_hosts(void);
// How many of their slots are this host's.
int64_t allocation_share(const host_list *hosts);

#endif

// The hosts that a batch system has given to the job.
#ifndef MPIEXEC_ALLOCATION_H
#define MPIEXEC_ALLOCATION_H

#include "hosts.h"

// Returns them if there are several, and `ranks` is more than this host's share. Otherwise the
// list is empty.
host_list allocation_to_spread_over(int ranks);

#endif

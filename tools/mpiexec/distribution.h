// How many ranks the job has, and which hosts they go to.
#ifndef MPIEXEC_DISTRIBUTION_H
#define MPIEXEC_DISTRIBUTION_H

// Completes the options' counts of ranks, and their list of hosts. If the options name no host, the
// list becomes a batch system's if the job needs that, and otherwise stays empty.
void distribution_plan(void);

#endif

// A rank that Hydra or srun starts for us begins as "mpiexec REMOTE_RANK LAYOUT PROGRAM...". That
// is how it gets the variables which our own ranks have. Hydra's would not do: it counts a host
// that is listed twice as two.
#ifndef MPIEXEC_REMOTE_RANK_H
#define MPIEXEC_REMOTE_RANK_H

#include "hosts.h"

#define REMOTE_RANK "--remote-rank"

// Says which of so many ranks share a host. The text is from malloc.
char *remote_rank_layout(const host_list *hosts, int ranks);
// Returns if `words`, the whole command line, is not of that form.
void remote_rank_start(int count, char **words);

#endif

// A job on other hosts is given to a launcher that can reach them.
#ifndef MPIEXEC_HANDOVER_H
#define MPIEXEC_HANDOVER_H

// Becomes Hydra, or else srun, with the equivalent command line. Returns only if neither can take
// the job, and then says what to install.
const char *hand_over(void);

#endif

// A job on other hosts is given to a launcher that can reach them.
#ifndef MPIEXEC_HANDOVER_H
#define MPIEXEC_HANDOVER_H

// Becomes Hydra, or else srun, with the equivalent command line; or exits, saying what to install.
_Noreturn void hand_over(void);

#endif

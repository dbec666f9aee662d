// --mpich-abi: running programs that were built for MPICH.
#ifndef MPIEXEC_MPICH_ABI_H
#define MPIEXEC_MPICH_ABI_H

// Adds to each program's environment what makes the dynamic loader take our libraries for MPICH's.
void mpich_abi_redirect(void);

#endif

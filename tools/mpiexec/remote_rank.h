// A rank that Hydra or srun starts for us begins as mpiexec, with one of these options before its
// program. That is how it gets the variables which our own ranks have.
#ifndef MPIEXEC_REMOTE_RANK_H
#define MPIEXEC_REMOTE_RANK_H

#define RANK_OF_HYDRA "--rank-of-hydra"
#define RANK_OF_SRUN "--rank-of-srun"

// Returns if `words`, the whole command line, is not of that form.
void remote_rank_start(int count, char **words);

#endif

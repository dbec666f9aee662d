/* Farside's extensions to MPI. Their names start with MPIX_. */
#ifndef FARSIDE_MPI_EXT_H
#define FARSIDE_MPI_EXT_H

#include <mpi.h>

/* Defined so that portable programs can test for this library. */
#define MPIX_FARSIDE 1

#ifdef __cplusplus
extern "C" {
#endif

/* Checkpoints. Both are collective over the window, and fail on every rank or on none. Saving
 * replaces the file at `path` whole or not at all. Loading refuses a damaged or mismatched file
 * before it changes the window. */
int MPIX_Win_save(MPI_Win win, const char *path);
int MPIX_Win_load(MPI_Win win, const char *path);
int PMPIX_Win_save(MPI_Win win, const char *path);
int PMPIX_Win_load(MPI_Win win, const char *path);

#ifdef __cplusplus
}
#endif

#endif

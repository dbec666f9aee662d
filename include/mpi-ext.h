/* Farside's extensions to MPI. Their names start with MPIX_. */
#ifndef FARSIDE_MPI_EXT_H
#define FARSIDE_MPI_EXT_H

#include <mpi.h>

/* Defined so that portable programs can test for this library. */
#define MPIX_FARSIDE 1

#endif

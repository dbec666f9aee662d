// A profiling library for identify.c.
#include <mpi.h>
#include <stdio.h>

int MPI_Get_library_version(char *version, int *length) {
    puts("profiled");
    return PMPI_Get_library_version(version, length);
}

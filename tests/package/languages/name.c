// Prints the name of the MPI library, in C or in C++.
#include <mpi.h>
#include <stdio.h>

int main(void) {
    char name[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    MPI_Init(NULL, NULL);
    MPI_Get_library_version(name, &length);
    puts(name);
    return MPI_Finalize();
}

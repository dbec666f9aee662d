// identify [VARIABLE]: prints which library it runs on, without starting MPI, and the variable.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    MPI_Get_library_version(version, &(int){0});
    const char *value = argc > 1 ? getenv(argv[1]) : NULL;
    return printf("%s\n%s\n", version, value ? value : "") < 0;
}

// A profiling library for identify.c and profiled.f90.
#include <mpi.h>
#include <stdio.h>

int MPI_Get_library_version(char *version, int *length) {
    puts("profiled");
    return PMPI_Get_library_version(version, length);
}

int MPI_Allreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  MPI_Comm comm) {
    if (sendbuf == MPI_IN_PLACE && datatype == MPI_INTEGER && op == MPI_SUM &&
        comm == MPI_COMM_WORLD)
        puts("profiled MPI_Allreduce");
    return PMPI_Allreduce(sendbuf, recvbuf, count, datatype, op, comm);
}

int MPI_Type_commit(MPI_Datatype *datatype) {
    puts("profiled MPI_Type_commit");
    return PMPI_Type_commit(datatype);
}

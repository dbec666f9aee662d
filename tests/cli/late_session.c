// late_session FILE: rank 0 opens a session and makes local calls, and only then creates the file.
// The other ranks open theirs once it exists. All then count themselves.
#include "../mpi/check.h"

#include <fcntl.h>
#include <unistd.h>

int main(int argc, char **argv) {
    CHECK(argc == 2);
    while (test_setting("FARSIDE_RANK", 0) != 0 && access(argv[1], F_OK) != 0) usleep(1000);
    MPI_Session session;
    MPI_Group group;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Group_rank(group, &rank);
    if (rank == 0) CHECK(close(creat(argv[1], 0600)) == 0);

    MPI_Comm comm;
    int count = 1;
    MPI_Comm_create_from_group(group, "late", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT, MPI_SUM, comm);
    printf("rank %d counts %d\n", rank, count);
    MPI_Comm_free(&comm);
    MPI_Group_free(&group);
    return MPI_Session_finalize(&session);
}

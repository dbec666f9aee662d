// launched ACT [ARGUMENT]: the MPI program of the tests of launchers.
//   crash          every rank prints lines that it does not flush, and the last then crashes
//   save SECONDS   every rank prints "ready", and needs so long to end after SIGTERM
//   place          every rank prints its application, and which ranks share its memory
//   open-files     the same, after it has given every low descriptor to a socket of its own
#include "../mpi/check.h"

#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

static volatile sig_atomic_t is_asked_to_end;

static void note_request(int number) { is_asked_to_end = number; }

static void save_on_request(unsigned seconds) {
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = note_request}, NULL);
    puts("ready");
    fflush(stdout);
    while (!is_asked_to_end) usleep(10000);
    for (unsigned unslept = seconds; unslept;) unslept = sleep(unslept);
    MPI_Barrier(MPI_COMM_WORLD);
    printf("rank %d has saved\n", rank);
}

static void crash(void) {
    printf("rank %d is about to crash or be killed\n", rank);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == ranks - 1) raise(SIGKILL);
    pause();
}

static void print_place(void) {
    MPI_Comm node;
    int lowest, size, *application, found;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_size(node, &size);
    MPI_Allreduce(&rank, &lowest, 1, MPI_INT, MPI_MIN, node);
    MPI_Comm_free(&node);
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_APPNUM, &application, &found);
    CHECK(found);
    printf("rank %d of application %d: %d on the node of rank %d\n", rank, *application, size,
           lowest);
}

int main(int argc, char **argv) {
    CHECK(argc > 1);
    const char *act = argv[1];
    if (strcmp(act, "crash") == 0) puts("before MPI_Init");
    for (int ends[2] = {0}; strcmp(act, "open-files") == 0 && ends[1] < 100;)
        CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    test_start();
    if (strcmp(act, "crash") == 0)
        crash();
    else if (strcmp(act, "save") == 0)
        save_on_request((unsigned)strtol(argv[2], NULL, 10));
    else
        print_place();
    return test_finish();
}

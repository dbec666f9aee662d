// Programs that meet a fatal error, for fatal.sh: mistaken SCENE. Only rank 0 makes the mistake.
#include "../mpi/check.h"

#include <sys/mman.h>
#include <unistd.h>

enum { BYTES = 1 << 20 };

static __attribute__((noinline)) void put_at(MPI_Aint displacement, MPI_Win win) {
    static const char byte;
    CHECK(!MPI_Put(&byte, 1, MPI_BYTE, 1, displacement, 1, MPI_BYTE, win)); // @put
}

static void overrun(const char *name) {
    void *base;
    MPI_Win win;
    MPI_Win_allocate(BYTES, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win); // @allocate
    if (name) MPI_Win_set_name(win, name);
    MPI_Win_fence(0, win);
    if (rank == 0) put_at(BYTES, win); // @outer
    MPI_Win_fence(0, win);
}

static void truncate_message(void) {
    MPI_Comm comm;
    MPI_Request request;
    int values[2] = {0};
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_set_name(comm, "rows");
    if (rank == 1) MPI_Send(values, 2, MPI_INT, 0, 0, comm);
    if (rank == 0) MPI_Irecv(values, 1, MPI_INT, 1, 0, comm, &request);
    if (rank == 0) MPI_Wait(&request, MPI_STATUS_IGNORE); // @wait
}

// The layers below meet this one: rank 1's memory goes from under its window.
static void lose_memory(void) {
    static char data[BYTES];
    MPI_Win win;
    void *memory = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    MPI_Win_create(memory, BYTES, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_set_name(win, "gone");
    CHECK(mprotect(memory, BYTES, PROT_NONE) == 0);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 1) pause();
    MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, win);
    MPI_Put(data, BYTES, MPI_BYTE, 1, 0, BYTES, MPI_BYTE, win);
    MPI_Win_unlock(1, win);
}

int main(int argc, char **argv) {
    test_start();
    CHECK_EQUAL(argc, 2);
    if (strcmp(argv[1], "named") == 0) overrun("halo %s");
    if (strcmp(argv[1], "unnamed") == 0) overrun(NULL);
    if (strcmp(argv[1], "truncate") == 0) truncate_message();
    if (strcmp(argv[1], "lose-memory") == 0) lose_memory();
    return test_finish();
}

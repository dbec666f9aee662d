// For sanitizers.sh: sanitized_memory SOURCE BYTES MISTAKE. Only the last rank makes the mistake.
#include "../mpi/check.h"

static MPI_Win win;

static char *obtain(const char *source, MPI_Aint bytes) {
    char *memory = NULL;
    if (strcmp(source, "memory") == 0) MPI_Alloc_mem(bytes, MPI_INFO_NULL, &memory);
    if (strcmp(source, "window") == 0)
        MPI_Win_allocate(bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &win);
    if (strcmp(source, "shared") == 0) {
        char *first;
        MPI_Win_allocate_shared(bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &win);
        MPI_Win_shared_query(win, 0, &(MPI_Aint){0}, &(int){0}, &first);
        CHECK(memory == first + rank * bytes);
    }
    CHECK(memory);
    memset(memory, 1, bytes);
    return memory;
}

static void release(const char *source, char *memory) {
    strcmp(source, "memory") == 0 ? MPI_Free_mem(memory) : MPI_Win_free(&win);
}

int main(int argc, char **argv) {
    test_start();
    CHECK_EQUAL(argc, 4);
    const char *source = argv[1], *mistake = rank == ranks - 1 ? argv[3] : "none";
    MPI_Aint bytes = strtol(argv[2], NULL, 0);
    volatile char *memory = obtain(source, bytes);
    if (strcmp(mistake, "before") == 0) memory[-1] = 0;
    if (strcmp(mistake, "after") == 0) memory[bytes] = 0;
    release(source, (char *)memory);
    char *next = obtain(source, bytes);
    if (strcmp(mistake, "freed") == 0) memory[0] = 0;
    release(source, next);
    // Enough to use the first blocks again.
    for (int i = 0; bytes > 1 << 20 && i < 40; i++)
        release(source, obtain(source, bytes + i % 2 * 100));
    return test_finish();
}

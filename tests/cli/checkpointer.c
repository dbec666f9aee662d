// checkpointer save|die|load PATH LETTER: saves a window that is filled with the letter, is killed
// halfway through the last rank's part of that, or checks that a checkpoint holds it.
#include "../mpi/check.h"

#include <mpi-ext.h>
#include <signal.h>
#include <sys/resource.h>

enum { BYTES = 1 << 20 };

static void die(__attribute__((unused)) int number) { raise(SIGKILL); }

int main(int argc, char **argv) {
    CHECK(argc == 4);
    test_start();
    char *memory, letter = argv[3][0];
    MPI_Win win;
    MPI_Win_allocate(BYTES, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &win);
    if (strcmp(argv[1], "die") == 0) {
        rlim_t limit = (rlim_t)ranks * BYTES - BYTES / 2;
        signal(SIGXFSZ, die);
        CHECK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){limit, limit}) == 0);
    }
    bool loads = strcmp(argv[1], "load") == 0;
    memset(memory, loads ? 0 : letter, BYTES);
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    int code = (loads ? MPIX_Win_load : MPIX_Win_save)(win, argv[2]);
    char text[MPI_MAX_ERROR_STRING];
    MPI_Error_string(code, text, &(int){0});
    puts(text);
    for (size_t i = 0; i < BYTES && code == MPI_SUCCESS; i++) CHECK_EQUAL(memory[i], letter);
    MPI_Win_free(&win);
    return test_finish();
}

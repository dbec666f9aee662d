// A job leaves the program's signal handlers, and the C library's memory functions, as they were.
#include "../mpi/rma/windows.h"

#include <dlfcn.h>
#include <signal.h>

enum { SIGNALS = 32, ENTRY_BYTES = 16 };

static const char *const functions[] = {"mmap", "munmap", "mremap", "madvise",
                                        "brk",  "shmat",  "shmdt",  "free"};

typedef struct {
    void (*handlers[SIGNALS])(int);
    char entries[LENGTH(functions)][ENTRY_BYTES]; // a hook overwrites these with a jump
} snapshot;

static snapshot take_snapshot(void) {
    snapshot taken = {0};
    struct sigaction action;
    for (int number = 1; number < SIGNALS; number++)
        if (sigaction(number, NULL, &action) == 0) taken.handlers[number] = action.sa_handler;
    for (size_t i = 0; i < LENGTH(functions); i++)
        memcpy(taken.entries[i], dlsym(RTLD_DEFAULT, functions[i]), ENTRY_BYTES);
    return taken;
}

static void check_against(const snapshot *before) {
    snapshot now = take_snapshot();
    for (int number = 1; number < SIGNALS; number++)
        CHECK(now.handlers[number] == before->handlers[number]);
    CHECK(memcmp(now.entries, before->entries, sizeof now.entries) == 0);
}

static void own_handler(int number) { _Exit(number); }

int main(void) {
    signal(SIGINT, own_handler);
    snapshot before = take_snapshot();
    test_start();
    window w = window_open(ON_MALLOC, 8);
    epoch_begin(w.win, BY_FENCE);
    MPI_Put("12345678", 8, MPI_CHAR, right, 0, 8, MPI_CHAR, w.win);
    epoch_end(w.win, BY_FENCE);
    check_against(&before);
    window_close(&w);
    test_finish();
    check_against(&before);
    return 0;
}

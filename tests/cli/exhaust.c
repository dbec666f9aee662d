// exhaust descriptors|memory|mappings: the last rank uses up that resource, and all try to make a
// window. Each prints "worked" or its error. With the resource back, a window must work.
#include "../mpi/rma/windows.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { WINDOW_BYTES = 64 << 20, PAGE = 4096, MAPPINGS_MAX = 1 << 21 };

static struct rlimit files, address_space;
static char *patchwork;

// Pages whose protection alternates cannot share a mapping.
static void use_up_mappings(void) {
    patchwork = mmap(NULL, (size_t)MAPPINGS_MAX * PAGE, PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    CHECK(patchwork != MAP_FAILED);
    for (size_t page = 0; mprotect(patchwork + page * PAGE, PAGE, PROT_READ) == 0; page += 2)
        CHECK(page + 2 < MAPPINGS_MAX);
}

static void leave_little_address_space(void) {
    char line[128];
    FILE *sizes = fopen("/proc/self/statm", "r");
    CHECK(sizes && fgets(line, sizeof line, sizes));
    fclose(sizes);
    rlim_t limit = strtoul(line, NULL, 10) * PAGE + WINDOW_BYTES / 2;
    CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){limit, address_space.rlim_max}) == 0);
}

static void exhaust(const char *resource) {
    if (strcmp(resource, "descriptors") == 0)
        CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){3, files.rlim_max}) == 0);
    if (strcmp(resource, "memory") == 0) leave_little_address_space();
    if (strcmp(resource, "mappings") == 0) use_up_mappings();
}

static void relent(void) {
    setrlimit(RLIMIT_NOFILE, &files);
    setrlimit(RLIMIT_AS, &address_space);
    if (patchwork) munmap(patchwork, (size_t)MAPPINGS_MAX * PAGE);
}

static int use_a_window(void) {
    MPI_Win win;
    int *base, code = MPI_Win_allocate(WINDOW_BYTES, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win);
    if (code != MPI_SUCCESS) return code;
    MPI_Win_fence(0, win);
    MPI_Put(&rank, 1, MPI_INT, right, 0, 1, MPI_INT, win);
    MPI_Win_fence(0, win);
    CHECK_EQUAL(*base, left);
    return MPI_Win_free(&win);
}

int main(int argc, char **argv) {
    CHECK(argc == 2);
    test_start();
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    getrlimit(RLIMIT_NOFILE, &files);
    getrlimit(RLIMIT_AS, &address_space);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == ranks - 1) exhaust(argv[1]);
    int code = use_a_window(), length;
    relent();
    char text[MPI_MAX_ERROR_STRING] = "worked";
    if (code != MPI_SUCCESS) MPI_Error_string(code, text, &length);
    puts(text);
    CHECK_EQUAL(use_a_window(), MPI_SUCCESS);
    return test_finish();
}

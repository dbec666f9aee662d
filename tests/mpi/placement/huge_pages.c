// A large window is made of huge pages, where the system offers them for shared memory.
// ranks: 1
// routes: default roce-mixed
#include "../check.h"

enum { MIB = 1 << 20 };

// What follows `label` in a file, or nothing.
static const char *text_after(const char *path, const char *label) {
    static char text[4096];
    FILE *file = fopen(path, "r");
    if (!file) return "";
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    const char *found = strstr(text, label);
    return found ? found + strlen(label) : "";
}

int main(void) {
    test_start();
    const char *mode = text_after("/sys/kernel/mm/transparent_hugepage/shmem_enabled", "[");
    if (strncmp(mode, "advise", 6) != 0 ||
        atoi(text_after("/proc/meminfo", "Hugepagesize:")) != 2048)
        return test_skip("this kernel does not give shared memory 2 MiB pages on advice");
    void *base;
    MPI_Win win;
    MPI_Win_allocate(5 * MIB, 1, MPI_INFO_NULL, MPI_COMM_SELF, &base, &win);
    CHECK_EQUAL(atoi(text_after("/proc/self/smaps_rollup", "ShmemPmdMapped:")), 4 * 1024);
    MPI_Win_free(&win);
    return test_finish();
}

// For the tests of windows that ask for the user's memory to be mapped.
#ifndef FS_TESTS_MAPPING_H
#define FS_TESTS_MAPPING_H

#include "windows.h"

#include <sys/mman.h>
#include <unistd.h>

#define PAGE ((size_t)sysconf(_SC_PAGESIZE))
#define MIB ((size_t)1 << 20)

static inline char *fresh_pages(void *where, size_t bytes, int flags) {
    char *memory = mmap(where, bytes, PROT_READ | PROT_WRITE,
                        flags | MAP_ANONYMOUS | (where ? MAP_FIXED : 0), -1, 0);
    CHECK(memory != MAP_FAILED);
    return memory;
}

static inline MPI_Win window_asking(const char *answer, void *base, size_t bytes, int unit) {
    MPI_Win win;
    MPI_Info info = info_with("farside_map_user_memory", answer);
    MPI_Win_create(base, (MPI_Aint)bytes, unit, info, MPI_COMM_WORLD, &win);
    MPI_Info_free(&info);
    return win;
}

static inline bool is_mapped(MPI_Win win) {
    return window_reports(win, "farside_memory_mapped", "true") &&
           window_reports(win, "farside_memory_unmapped_because", NULL);
}

static inline MPI_Win mapped_window(void *base, size_t bytes) {
    MPI_Win win = window_asking("true", base, bytes, 1);
    CHECK(is_mapped(win));
    return win;
}

static inline bool declined_because(MPI_Win win, const char *reason) {
    return window_reports(win, "farside_memory_mapped", "false") &&
           window_reports(win, "farside_memory_unmapped_because", reason);
}

// Whether the kernel lists the address in a shared mapping.
static inline bool is_shared(const void *address) {
    FILE *maps = fopen("/proc/self/maps", "re");
    CHECK(maps);
    bool shared = false;
    for (char line[4096], *rest; fgets(line, sizeof line, maps);) {
        uintptr_t low = strtoul(line, &rest, 16), high = strtoul(rest + 1, &rest, 16);
        if ((uintptr_t)address >= low && (uintptr_t)address < high) shared = rest[4] == 's';
    }
    fclose(maps);
    return shared;
}

static inline void fill(char *memory, size_t bytes, int seed) {
    for (size_t i = 0; i < bytes; i++) memory[i] = (char)(i % 251 + seed);
}

static inline bool is_filled(const char *memory, size_t bytes, int seed) {
    for (size_t i = 0; i < bytes; i++)
        if (memory[i] != (char)(i % 251 + seed)) return false;
    return true;
}

// Each rank overwrites the whole of its right neighbour's window, and reads it back.
static inline void check_transfers(MPI_Win win, const char *base, size_t bytes) {
    char *data = must_allocate(bytes);
    fill(data, bytes, 40 + rank);
    MPI_Win_fence(0, win);
    MPI_Put(data, (int)bytes, MPI_BYTE, right, 0, (int)bytes, MPI_BYTE, win);
    MPI_Win_fence(0, win);
    CHECK(is_filled(base, bytes, 40 + left));
    memset(data, 0, bytes);
    MPI_Get(data, (int)bytes, MPI_BYTE, right, 0, (int)bytes, MPI_BYTE, win);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
    CHECK(is_filled(data, bytes, 40 + rank));
    free(data);
}

#endif

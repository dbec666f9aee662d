#include "core/base.h"

#include "core/error.h"

#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

static void *obtained(void *memory) {
    if (!memory) fs_fatal("out of memory for the library's own records (see ulimit -v)");
    return memory;
}

void *fs_allocate(size_t bytes) { return obtained(malloc(FS_MAX(bytes, 1))); }

void *fs_allocate_zeroed(size_t count, size_t size) {
    return obtained(calloc(FS_MAX(count, 1), size));
}

void *fs_reallocate(void *memory, size_t count, size_t size) {
    return obtained(reallocarray(memory, FS_MAX(count, 1), size));
}

char *fs_duplicate(const char *text) { return obtained(strdup(text)); }

size_t fs_page_size(void) { return (size_t)getpagesize(); }

uint64_t fs_now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

void fs_random_bytes(void *out, size_t bytes) {
    if (getentropy(out, bytes) != 0) fs_fatal("the kernel gives no random numbers: %m");
}

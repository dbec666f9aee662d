// What this process holds.
#ifndef FS_TESTS_USAGE_H
#define FS_TESTS_USAGE_H

#include "check.h"

#include <glob.h>
#include <malloc.h>
#include <sys/stat.h>
#include <unistd.h>

static inline long heap_kib(void) {
    struct mallinfo2 heap = mallinfo2();
    return (long)((heap.uordblks + heap.hblkhd) / 1024);
}

// The memory file that the ranks of this node share.
static inline struct stat node_file(void) {
    glob_t descriptors;
    struct stat status = {0};
    CHECK(glob("/proc/self/fd/*", 0, NULL, &descriptors) == 0);
    for (size_t i = 0; i < descriptors.gl_pathc; i++) {
        char name[64] = "";
        if (readlink(descriptors.gl_pathv[i], name, sizeof name - 1) > 0 &&
            strstr(name, "memfd:farside"))
            CHECK(stat(descriptors.gl_pathv[i], &status) == 0);
    }
    globfree(&descriptors);
    CHECK(status.st_size > 0);
    return status;
}

static inline long node_file_kib(void) { return (long)node_file().st_blocks / 2; }

#endif

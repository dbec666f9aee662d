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

static inline long count_matches(const char *pattern) {
    glob_t found;
    CHECK(glob(pattern, GLOB_NOSORT, NULL, &found) == 0);
    long count = (long)found.gl_pathc;
    globfree(&found);
    return count;
}

static inline long descriptor_count(void) { return count_matches("/proc/self/fd/*"); }

static inline long mapping_count(void) {
    FILE *maps = fopen("/proc/self/maps", "re");
    CHECK(maps);
    long count = 0;
    for (int next; (next = getc(maps)) != EOF;) count += next == '\n';
    fclose(maps);
    return count;
}

// A line of /proc/self/status, such as "VmSize:".
static inline long status_kib(const char *label) {
    FILE *status = fopen("/proc/self/status", "re");
    CHECK(status);
    long kib = -1;
    for (char line[256]; fgets(line, sizeof line, status);)
        if (strncmp(line, label, strlen(label)) == 0) kib = strtol(line + strlen(label), NULL, 10);
    fclose(status);
    CHECK(kib >= 0);
    return kib;
}

// A sanitizer keeps freed memory, and maps more of its own as the program runs.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
enum { IS_SANITIZED = true };
#else
enum { IS_SANITIZED = false };
#endif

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

#include "osc/remap/survey.h"

#include "core/node.h"
#include "core/thread.h"

#include <glob.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

// Linux 6.11's struct procmap_query, which older headers lack.
typedef struct {
    uint64_t size, query_flags, address;
    uint64_t start, end, flags, page_size, offset, inode;
    uint32_t major, minor, name_size, build_id_size;
    uint64_t name, build_id;
} query;
#define QUERY_MAPPING _IOWR('f', 17, query)
// The lowest three flags are the PROT_ bits.
enum { PROTECTION = 7, SHARED = 8, COVERING_OR_NEXT = 16 };

static bool read_line(FILE *maps, query *out) {
    char access[5];
    // NOLINTNEXTLINE(cert-err34-c): the kernel wrote these numbers from variables of these types
    if (fscanf(maps, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %x:%x %" SCNu64 "%*[^\n]", &out->start,
               &out->end, access, &out->offset, &out->major, &out->minor, &out->inode) != 7)
        return false;
    out->flags = (access[0] == 'r' ? PROT_READ : 0U) | (access[1] == 'w' ? PROT_WRITE : 0U) |
                 (access[2] == 'x' ? PROT_EXEC : 0U) | (access[3] == 's' ? SHARED : 0U);
    return true;
}

// An older kernel can only list the mappings from the first on. So a caller's addresses must rise.
static bool find(FILE *maps, uintptr_t address, query *out) {
    *out = (query){sizeof *out, COVERING_OR_NEXT, address};
    if (ioctl(fileno(maps), QUERY_MAPPING, out) == 0) return true;
    while (read_line(maps, out))
        if (out->end > address) return true;
    return false;
}

static bool is_node_file(const query *found) {
    struct stat file;
    return fstat(fs_node.file, &file) == 0 && file.st_ino == found->inode &&
           file.st_dev == makedev(found->major, found->minor);
}

static bool next_mapping(FILE *maps, uintptr_t address, fs_mapping *out) {
    query found;
    if (!maps || !find(maps, address, &found)) return false;
    uintptr_t low = FS_MAX(found.start, address);
    *out = (fs_mapping){{low, found.end},
                        (int)(found.flags & PROTECTION),
                        FS_MAPPING_OTHER,
                        found.offset + (low - found.start)};
    if (!(found.flags & SHARED) && found.inode == 0) out->kind = FS_MAPPING_ANONYMOUS;
    if (found.flags & SHARED && is_node_file(&found)) out->kind = FS_MAPPING_NODE_FILE;
    return true;
}

bool fs_survey_mapping(uintptr_t address, fs_mapping *out) {
    FILE *maps = fopen("/proc/self/maps", "re");
    bool exists = next_mapping(maps, address, out);
    if (maps) fclose(maps);
    return exists;
}

size_t fs_survey_file_range(uint64_t offset, uint64_t bytes, fs_mapping **out) {
    FILE *maps = fopen("/proc/self/maps", "re");
    size_t count = 0;
    *out = NULL;
    for (fs_mapping found = {0}; next_mapping(maps, found.span.high, &found);) {
        if (found.kind != FS_MAPPING_NODE_FILE || found.file_offset - offset >= bytes) continue;
        *out = fs_reallocate(*out, count + 1, sizeof found);
        (*out)[count++] = found;
    }
    if (maps) fclose(maps);
    return count;
}

static bool names_own_thread(const char *path) {
    char name[sizeof FS_THREAD_PREFIX] = "";
    FILE *file = fopen(path, "re");
    if (!file) return false;
    bool is_own = fgets(name, sizeof name, file) && strcmp(name, FS_THREAD_PREFIX) == 0;
    fclose(file);
    return is_own;
}

bool fs_survey_finds_other_threads(void) {
    glob_t threads;
    if (glob("/proc/self/task/*/comm", GLOB_NOSORT, NULL, &threads) != 0) return true;
    size_t users = 0;
    for (size_t i = 0; i < threads.gl_pathc && users < 2; i++)
        users += !names_own_thread(threads.gl_pathv[i]);
    globfree(&threads);
    return users > 1;
}

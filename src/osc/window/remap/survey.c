#include "osc/window/remap/survey.h"

#include "core/node.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdio_ext.h>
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

static FILE *maps;
static struct stat node_file;

bool fs_survey_open(void) {
    if (!maps) maps = fopen("/proc/self/maps", "re");
    return maps && fstat(fs_node.file, &node_file) == 0;
}

// A forked child shares the file's position, which closing would otherwise move back.
void fs_survey_close(void) {
    if (!maps) return;
    __fpurge(maps);
    fclose(maps);
    maps = NULL;
}

// What the stream has buffered is out of date.
static void start_over(void) {
    __fpurge(maps);
    rewind(maps);
}

static bool read_line(query *out) {
    char access[5];
    // NOLINTNEXTLINE(cert-err34-c): the kernel wrote these numbers from variables of these types
    if (fscanf(maps, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %x:%x %" SCNu64 "%*[^\n]",
               &out->start, &out->end, access, &out->offset, &out->major, &out->minor,
               &out->inode) != 7)
        return false;
    out->flags = (access[0] == 'r' ? PROT_READ : 0U) | (access[1] == 'w' ? PROT_WRITE : 0U) |
                 (access[2] == 'x' ? PROT_EXEC : 0U) | (access[3] == 's' ? SHARED : 0U);
    return true;
}

// An older kernel can only list the mappings from the first on. So a caller's addresses must rise.
static bool find(uintptr_t address, uint64_t flags, query *out) {
    *out = (query){sizeof *out, COVERING_OR_NEXT | flags, address};
    if (ioctl(fileno(maps), QUERY_MAPPING, out) == 0) return true;
    if (errno == ENOENT) return false;
    while (read_line(out))
        if (out->end > address && (out->flags & flags) == flags) return true;
    return false;
}

static bool is_node_file(const query *found) {
    return node_file.st_ino == found->inode &&
           node_file.st_dev == makedev(found->major, found->minor);
}

static bool next_mapping(uintptr_t address, uint64_t flags, fs_mapping *out) {
    query found;
    if (!find(address, flags, &found)) return false;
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
    start_over();
    return next_mapping(address, 0, out);
}

size_t fs_survey_file_range(uint64_t offset, uint64_t bytes, fs_mapping **out) {
    start_over();
    size_t count = 0;
    *out = NULL;
    for (fs_mapping found = {0}; next_mapping(found.span.high, SHARED, &found);) {
        if (found.kind != FS_MAPPING_NODE_FILE || found.file_offset - offset >= bytes) continue;
        *out = fs_reallocate(*out, count + 1, sizeof found);
        (*out)[count++] = found;
    }
    return count;
}

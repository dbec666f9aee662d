#include "core/maps.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio_ext.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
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

FILE *fs_maps_open(void) { return fopen("/proc/self/maps", "re"); }

// A forked child shares the file's position, which closing would otherwise move back.
void fs_maps_close(FILE *maps) {
    __fpurge(maps);
    fclose(maps);
}

// What the stream has buffered is out of date.
void fs_maps_start_over(FILE *maps) {
    __fpurge(maps);
    rewind(maps);
}

static bool read_line(FILE *maps, query *out) {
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

static bool find(FILE *maps, uintptr_t address, uint64_t flags, query *out) {
    *out = (query){sizeof *out, COVERING_OR_NEXT | flags, address};
    if (ioctl(fileno(maps), QUERY_MAPPING, out) == 0) return true;
    if (errno == ENOENT) return false;
    while (read_line(maps, out))
        if (out->end > address && (out->flags & flags) == flags) return true;
    return false;
}

bool fs_maps_find(FILE *maps, uintptr_t address, bool only_shared, fs_maps_entry *out) {
    query found;
    if (!find(maps, address, only_shared ? SHARED : 0, &found)) return false;
    *out = (fs_maps_entry){.span = {found.start, found.end},
                           .protection = (int)(found.flags & PROTECTION),
                           .is_shared = found.flags & SHARED,
                           .device = makedev(found.major, found.minor),
                           .inode = found.inode,
                           .file_offset = found.offset};
    return true;
}

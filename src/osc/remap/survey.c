// What /proc says about this process. Where it cannot be read, the answer is the cautious one.
#include "osc/remap/pages.h"

#include "core/node.h"
#include "core/thread.h"

#include <glob.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

typedef struct {
    fs_span span;
    char access[5];
    uint64_t offset, inode;
    unsigned major, minor;
    const char *name;
} mapping;

static bool parse(const char *line, mapping *out) {
    int name_at = 0;
    // NOLINTNEXTLINE(cert-err34-c): the kernel wrote these numbers from variables of these types
    sscanf(line, "%" SCNxPTR "-%" SCNxPTR " %4s %" SCNx64 " %x:%x %" SCNu64 " %n", &out->span.low,
           &out->span.high, out->access, &out->offset, &out->major, &out->minor, &out->inode,
           &name_at);
    out->name = line + name_at;
    return name_at > 0;
}

static bool is_own_mirror(const mapping *found) {
    struct stat file;
    return fstat(fs_node.file, &file) == 0 && file.st_ino == found->inode &&
           file.st_dev == makedev(found->major, found->minor) &&
           found->offset == fs_node_mirror_of(fs_node.index, found->span.low);
}

// Pages that have been moved in and out again are a private mapping of their mirror.
static fs_page_kind kind_of(const mapping *found) {
    bool is_shared = found->access[3] == 's';
    if (found->inode != 0 && !is_own_mirror(found)) return FS_PAGES_FOREIGN;
    if (strncmp(found->access, "rw-", 3) != 0) return FS_PAGES_PROTECTED;
    if (is_shared) return found->inode != 0 ? FS_PAGES_MOVED : FS_PAGES_FOREIGN;
    return strncmp(found->name, "[stack]", 7) == 0 ? FS_PAGES_STACK : FS_PAGES_PRIVATE;
}

fs_page_kind fs_survey_pages(fs_span rest, fs_span *stretch) {
    fs_page_kind kind = FS_PAGES_ABSENT;
    *stretch = rest;
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps) return kind;
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, maps) > 0;) {
        mapping found;
        if (!parse(line, &found) || found.span.high <= rest.low) continue;
        bool is_hole = found.span.low > rest.low;
        stretch->high = FS_MIN(rest.high, is_hole ? found.span.low : found.span.high);
        if (!is_hole) kind = kind_of(&found);
        break;
    }
    free(line);
    fclose(maps);
    return kind;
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

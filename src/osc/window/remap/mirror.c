#include "osc/window/remap/mirror.h"

#include "core/node.h"
#include "osc/window/remap/pages.h"

#include <stdlib.h>
#include <sys/resource.h>

// A mirror's first pages lie an eighth of the way in, and its last quarter is left for growth.
#define MIRROR_BYTES ((uint64_t)1 << 40)

static fs_mirror mirrors[FS_MIRRORS];

static uint64_t start_of(const fs_mirror *mirror) {
    uint64_t number = (uint64_t)fs_node.index * FS_MIRRORS + (uint64_t)(mirror - mirrors);
    return FS_NODE_HEAP_END + number * MIRROR_BYTES;
}

const char *fs_mirror_open(fs_span pages, fs_mirror **out) {
    fs_mirror *found = mirrors;
    while (found < mirrors + FS_MIRRORS && (found->references || found->is_spent)) found++;
    if (found == mirrors + FS_MIRRORS) return "1024 ranges are mapped already";
    struct rlimit limit; // it may have been lowered since the file was made
    getrlimit(RLIMIT_FSIZE, &limit);
    if (start_of(found) + MIRROR_BYTES > FS_MIN(fs_node.file_bytes, limit.rlim_cur))
        return "ulimit -f is too low";
    *found = (fs_mirror){start_of(found) + MIRROR_BYTES / 8 - pages.low, 1};
    *out = found;
    return NULL;
}

const char *fs_mirror_admit(const fs_mirror *mirror, fs_span pages) {
    uint64_t low = pages.low + mirror->shift - start_of(mirror), room = MIRROR_BYTES / 4 * 3;
    if (mirror->is_spent) return "some of it has become a private mapping of a file";
    return low < room && fs_span_bytes(pages) <= room - low ? NULL : "it is larger than 640 GiB";
}

void fs_mirror_release(fs_mirror *mirror) {
    if (--mirror->references == 0) fs_node_discard(start_of(mirror), MIRROR_BYTES);
}

size_t fs_mirror_mappings(const fs_mirror *mirror, fs_mapping **out) {
    return fs_survey_file_range(start_of(mirror), MIRROR_BYTES, out);
}

// ---- Forks. The copies are made before the fork, since the parent may store at once after it.

static struct {
    fs_mapping *moved;
    char **copies;
    size_t count;
} forking;

void fs_mirrors_before_fork(void) {
    forking.count =
        fs_survey_file_range(start_of(mirrors), FS_MIRRORS * MIRROR_BYTES, &forking.moved);
    forking.copies = fs_allocate_zeroed(forking.count + 1, sizeof *forking.copies);
    for (size_t i = 0; i < forking.count; i++) forking.copies[i] = fs_pages_copy(&forking.moved[i]);
}

void fs_mirrors_after_fork(bool is_child) {
    for (size_t i = 0; i < forking.count; i++)
        (is_child ? fs_pages_adopt_copy : fs_pages_drop_copy)(&forking.moved[i], forking.copies[i]);
    free(forking.moved);
    free(forking.copies);
}

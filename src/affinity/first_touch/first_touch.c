// Linux gives a page memory near the core that first touches it, so the owner does.
#include "affinity/affinity.h"

#include <errno.h>
#include <sys/mman.h>

enum { PRIORITY = 50, FEW_PAGES = 4 };

static int query(FS_UNUSED const void *subject) { return PRIORITY; }

// Neighbouring blocks of a shared page may be in use, so the touch is an atomic that changes
// nothing. The sanitizer would take it for a race with their plain accesses.
__attribute__((no_sanitize("thread"))) static void touch(char *pages, size_t bytes) {
    for (size_t at = 0; at < bytes; at += fs_page_size())
        __atomic_fetch_or((volatile char *)pages + at, 0, __ATOMIC_RELAXED);
}

// One call is faster for many pages, and reports what a touch would die of. Linux 5.14 added it.
static int place(void *pages, size_t bytes) {
    if (bytes > FEW_PAGES * fs_page_size()) {
        if (madvise(pages, bytes, MADV_POPULATE_WRITE) == 0) return MPI_SUCCESS;
        if (errno != EINVAL) return fs_error(MPI_ERR_NO_MEM, "cannot back %zu bytes: %m", bytes);
    }
    touch(pages, bytes);
    return MPI_SUCCESS;
}

const fs_affinity_component fs_affinity_first_touch = {
    {"first_touch", "the owner touches each page before anyone else can", query}, place};

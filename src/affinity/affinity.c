#include "affinity/affinity.h"

#include "core/context.h"
#include "core/heap.h"
#include "core/log.h"
#include "core/user_block.h"

#include <errno.h>
#include <sys/mman.h>

enum { FEW_PAGES = 4 };

extern const fs_affinity_component fs_affinity_first_touch, fs_affinity_hwloc;

const fs_framework fs_affinity_framework = {
    "affinity",
    FS_SETTING_AFFINITY,
    {&fs_affinity_first_touch.base,
     FS_COMPONENT_IF(FS_HAVE_HWLOC, &fs_affinity_hwloc.base, "hwloc", "hwloc")}};

// ---- Two selections: one at start-up, and one when an info key first asks for something.

static const fs_affinity_component *by_default, *on_request;

static int start(const fs_component *component, FS_UNUSED void *subject) {
    return FS_CONTAINER(component, fs_affinity_component, base)->start();
}

static int component_for(fs_placement where, const fs_affinity_component **out) {
    const fs_affinity_component **chosen = where == FS_PLACE_DEFAULT ? &by_default : &on_request;
    if (!*chosen) {
        const fs_component *winner;
        FS_TRY(fs_select(&fs_affinity_framework, &(fs_selection){&where, .start = start}, &winner));
        *chosen = FS_CONTAINER(winner, fs_affinity_component, base);
    }
    *out = *chosen;
    return MPI_SUCCESS;
}

int fs_affinity_init(void) {
    by_default = on_request = NULL;
    return component_for(FS_PLACE_DEFAULT, &by_default);
}

// ---- Placing

typedef struct {
    char *start;
    size_t bytes;
} pages;

static pages pages_between(uintptr_t from, uintptr_t to, size_t page) {
    from = fs_align_up(from, page);
    to -= to % page;
    return (pages){(char *)from, to > from ? to - from : 0};
}

static pages pages_touching(const void *address, size_t bytes) {
    uintptr_t from = (uintptr_t)address;
    size_t page = fs_page_size();
    return bytes ? pages_between(from - from % page, from + bytes + page - 1, page) : (pages){0};
}

// Pages that cannot be bound are still usable, wherever they land.
static int bind(pages range, fs_placement where) {
    const fs_affinity_component *component;
    FS_TRY(component_for(where, &component));
    if (range.bytes && component->bind(range.start, range.bytes, where) != MPI_SUCCESS)
        fs_verbose("affinity", "%zu bytes are placed by first touch: %s", range.bytes,
                   fs_error_cause());
    return MPI_SUCCESS;
}

// Neighbouring blocks of a shared page may be in use, so the touch is an atomic that changes
// nothing. The sanitizer would take it for a race with their plain accesses.
__attribute__((no_sanitize("thread"))) static void touch(pages range) {
    for (size_t at = 0; at < range.bytes; at += fs_page_size())
        __atomic_fetch_or((volatile char *)range.start + at, 0, __ATOMIC_RELAXED);
}

// Backing many gigabytes takes seconds, in which the agent and other threads must go on.
static bool advise_populate(pages range) {
    enum { LONG_BYTES = 32 * 1024 * 1024 };
    fs_suspension lock = range.bytes >= LONG_BYTES ? fs_context_suspend() : (fs_suspension){0};
    int failure = madvise(range.start, range.bytes, MADV_POPULATE_WRITE) == 0 ? 0 : errno;
    fs_context_resume(lock);
    errno = failure;
    return failure == 0;
}

// A huge page that reached beyond the range would take a neighbour's memory with it. For many
// pages one call is faster than touching, and reports what a touch would die of; it needs
// Linux 5.14.
static int populate(pages range) {
    pages huge =
        pages_between((uintptr_t)range.start, (uintptr_t)range.start + range.bytes, FS_HUGE_PAGE);
    if (huge.bytes) madvise(huge.start, huge.bytes, MADV_HUGEPAGE);
    if (range.bytes > FEW_PAGES * fs_page_size()) {
        if (advise_populate(range)) return MPI_SUCCESS;
        if (errno != EINVAL)
            return fs_error(MPI_ERR_NO_MEM, "cannot back %zu bytes: %m", range.bytes);
    }
    touch(range);
    return MPI_SUCCESS;
}

int fs_affinity_place(void *address, size_t bytes, fs_placement where) {
    uintptr_t from = (uintptr_t)address;
    pages range = pages_between(from, from + bytes + fs_page_size() - 1, fs_page_size());
    FS_TRY(bind(range, where));
    return populate(range);
}

// A pool's pages are shared and reused, and cannot be moved once a peer has mapped them.
size_t fs_affinity_alignment(size_t alignment, fs_placement where) {
    return where == FS_PLACE_DEFAULT ? alignment : FS_MAX(alignment, FS_HEAP_UNPOOLED);
}

// Binding less than the whole arena would split its mapping at every block.
static int place_block(void *block, size_t bytes, fs_placement where) {
    fs_heap_ref ref = fs_heap_ref_of(block);
    FS_TRY(bind((pages){(char *)block - ref.offset, ref.arena_bytes}, where));
    return populate(pages_touching(block, bytes));
}

int fs_affinity_allocate(size_t bytes, size_t alignment, fs_placement where, void **out) {
    fs_heap_block block;
    FS_TRY(fs_heap_allocate(bytes, fs_affinity_alignment(alignment, where), &block));
    int status = block.fresh_bytes ? place_block(block.base, bytes, where) : MPI_SUCCESS;
    if (status == MPI_SUCCESS)
        *out = block.base;
    else
        fs_heap_release(block.base);
    return status;
}

int fs_affinity_allocate_for_user(size_t bytes, size_t alignment, fs_placement where, void **out) {
    fs_user_layout layout = fs_user_layout_of(bytes, alignment);
    void *block;
    int status = fs_affinity_allocate(layout.total, alignment, where, &block);
    if (status != MPI_SUCCESS && fs_user_blocks_drop_freed())
        status = fs_affinity_allocate(layout.total, alignment, where, &block);
    if (status == MPI_SUCCESS) *out = fs_user_block_open(block, layout);
    return status;
}

// Never by touching: the memory may be read-only, or a device's.
void fs_affinity_claim(void *address, size_t bytes) {
    pages range = pages_touching(address, bytes);
    if (range.bytes && !advise_populate(range))
        fs_verbose("affinity", "cannot place the %zu bytes at %p: %m", bytes, address);
}

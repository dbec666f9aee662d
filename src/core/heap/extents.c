// A bitmap behind the mailboxes has a bit for each grain of the file. The lowest run that fits is
// taken, so a search is as long as what is live.
#include "core/heap/extents.h"

#include "core/node.h"

#include <sched.h>
#include <sys/mman.h>

enum { WORD_BITS = 64 };

static struct table {
    atomic_bool is_locked; // its release and acquire order the accesses to `taken`
    uint64_t taken[];
} * table;
static size_t table_bytes, first_grain, grains;

static size_t grains_for(size_t bytes) { return (bytes + FS_EXTENT_GRAIN - 1) / FS_EXTENT_GRAIN; }

static int map_table(void) {
    size_t offset = fs_align_up((size_t)fs_node.size * sizeof(fs_mailbox), fs_page_size());
    grains = FS_MIN(fs_node.file_bytes, FS_NODE_HEAP_END) / FS_EXTENT_GRAIN;
    table_bytes = sizeof *table + (grains / WORD_BITS + 1) * sizeof *table->taken;
    first_grain = grains_for(offset + table_bytes);
    if (first_grain >= grains)
        return fs_error(MPI_ERR_NO_MEM, "ulimit -f is too low for the node's shared memory");
    void *memory =
        mmap(NULL, table_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fs_node.file, (off_t)offset);
    if (memory == MAP_FAILED) return FS_HEAP_MMAP_FAILED(table_bytes);
    table = memory;
    return MPI_SUCCESS;
}

// Its holder makes no system call, and waits for nothing.
static void lock(void) {
    while (atomic_exchange_explicit(&table->is_locked, true, memory_order_acquire)) sched_yield();
}

static void unlock(void) { atomic_store_explicit(&table->is_locked, false, memory_order_release); }

// The first grain from `grain` on that is taken, or else free; `end` if there is none before that.
static size_t find(bool is_taken, size_t grain, size_t end) {
    for (; grain < end; grain = (grain / WORD_BITS + 1) * WORD_BITS) {
        uint64_t word = table->taken[grain / WORD_BITS];
        uint64_t matches = (is_taken ? word : ~word) >> grain % WORD_BITS;
        if (matches) return FS_MIN(grain + (size_t)__builtin_ctzl(matches), end);
    }
    return end;
}

static void toggle(size_t first, size_t count) {
    for (size_t grain = first; grain < first + count; grain++)
        table->taken[grain / WORD_BITS] ^= UINT64_C(1) << grain % WORD_BITS;
}

// Returns its first grain, or 0.
static size_t take_run(size_t count, size_t alignment) {
    for (size_t first = first_grain;;) {
        first = fs_align_up(find(false, first, grains), alignment);
        if (first > grains || count > grains - first) return 0;
        size_t obstacle = find(true, first, first + count);
        if (obstacle == first + count) {
            toggle(first, count);
            return first;
        }
        first = obstacle;
    }
}

int fs_extent_take(size_t bytes, uint64_t *offset) {
    if (!table) FS_TRY(map_table());
    lock();
    size_t first =
        take_run(grains_for(bytes), bytes >= FS_HUGE_PAGE ? FS_HUGE_PAGE / FS_EXTENT_GRAIN : 1);
    unlock();
    if (!first)
        return fs_error(MPI_ERR_NO_MEM,
                        "%zu more bytes do not fit in the node's shared memory (see ulimit -f)",
                        bytes);
    *offset = first * FS_EXTENT_GRAIN;
    return MPI_SUCCESS;
}

void fs_extent_give_back(uint64_t offset, size_t bytes) {
    fs_node_discard(offset, grains_for(bytes) * FS_EXTENT_GRAIN);
    lock();
    toggle(offset / FS_EXTENT_GRAIN, grains_for(bytes));
    unlock();
}

void fs_extents_finalize(void) {
    if (table) munmap(table, table_bytes);
    table = NULL;
}

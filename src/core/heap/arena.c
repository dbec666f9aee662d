#include "core/heap/arena.h"

#include "core/heap/extents.h"
#include "core/map.h"
#include "core/node.h"

#include <linux/mempolicy.h>
#include <search.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static void *by_address; // a search tree
static fs_map own, views;

// Overlap counts as equality, so that a probe for one byte finds the arena around it.
static int compare_addresses(const void *left, const void *right) {
    const fs_arena *a = left, *b = right;
    uintptr_t a_base = (uintptr_t)a->base, b_base = (uintptr_t)b->base;
    return (a_base >= b_base + b->bytes) - (a_base + a->bytes <= b_base);
}

fs_arena *fs_arena_at(const void *address) {
    fs_arena **found =
        tfind(&(fs_arena){.base = (char *)address, .bytes = 1}, &by_address, compare_addresses);
    return found ? *found : NULL;
}

static fs_map *index_for(int owner) { return owner == fs_node.index ? &own : &views; }

// A view may outlive its arena, whose place in the file is then used again. It serves as well for
// any later arena of the same size there.
static uint64_t key_for(uint64_t file_offset, size_t bytes) {
    return bytes / fs_page_size() * (FS_NODE_HEAP_END / FS_EXTENT_GRAIN) +
           file_offset / FS_EXTENT_GRAIN;
}

fs_arena *fs_arena_named(const fs_heap_ref *ref) {
    return fs_map_find(index_for((int)ref->owner), key_for(ref->arena, ref->arena_bytes));
}

// Reserves more address space than is needed, and trims it to an aligned start.
static int map_file(uint64_t file_offset, size_t bytes, size_t alignment, char **out) {
    size_t slack = alignment > fs_page_size() ? alignment : 0;
    char *reserved = mmap(NULL, bytes + slack, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (reserved != MAP_FAILED) {
        size_t lead = fs_align_up((uintptr_t)reserved, alignment) - (uintptr_t)reserved;
        char *base = mmap(reserved + lead, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
                          fs_node.file, (off_t)file_offset);
        if (base != MAP_FAILED) {
            if (lead) munmap(reserved, lead);
            if (slack) munmap(base + bytes, slack - lead);
            *out = base;
            return MPI_SUCCESS;
        }
        munmap(reserved, bytes + slack);
    }
    return FS_HEAP_MMAP_FAILED(bytes);
}

static int map_arena(int owner, uint64_t file_offset, size_t bytes, size_t alignment,
                     fs_arena **out) {
    char *base;
    FS_TRY(map_file(file_offset, bytes, alignment, &base));
    fs_arena *made = *out = FS_NEW(fs_arena);
    *made = (fs_arena){base, bytes, file_offset, owner};
    if (!tsearch(made, &by_address, compare_addresses))
        fs_fatal("out of memory for the heap's index");
    fs_map_set(index_for(owner), key_for(file_offset, bytes), made);
    return MPI_SUCCESS;
}

int fs_arena_create(size_t bytes, size_t alignment, fs_arena **out) {
    uint64_t file_offset;
    FS_TRY(fs_extent_take(bytes, &file_offset));
    int status = map_arena(fs_node.index, file_offset, bytes, alignment, out);
    if (status != MPI_SUCCESS) fs_extent_give_back(file_offset, bytes);
    return status;
}

int fs_arena_view(const fs_heap_ref *ref, fs_arena **out) {
    return map_arena((int)ref->owner, ref->arena, ref->arena_bytes, FS_HEAP_UNPOOLED, out);
}

static void unmap_arena(void *record) {
    fs_arena *arena = record;
    if (arena->attachment) arena->attachment->detach(arena->attachment);
    munmap(arena->base, arena->bytes);
    free(arena->pool);
    free(arena);
}

// The file would keep a range's memory policies for good. The kernel skips a change that this
// mapping already has, so the first call covers those that peers set through theirs.
static void forget_policies(const fs_arena *arena) {
    syscall(SYS_mbind, arena->base, arena->bytes, (long)MPOL_LOCAL, NULL, 0UL, 0UL);
    syscall(SYS_mbind, arena->base, arena->bytes, (long)MPOL_DEFAULT, NULL, 0UL, 0UL);
}

void fs_arena_destroy(fs_arena *arena) {
    const fs_arena was = *arena;
    bool is_own = was.owner == fs_node.index;
    tdelete(arena, &by_address, compare_addresses);
    fs_map_remove(index_for(was.owner), key_for(was.file_offset, was.bytes));
    if (is_own) forget_policies(arena);
    unmap_arena(arena);
    if (is_own) fs_extent_give_back(was.file_offset, was.bytes);
}

// Peers may still be reading, so the pages stay until the file's last user closes it.
void fs_arenas_finalize(void) {
    fs_map_clear(&own, NULL);
    fs_map_clear(&views, NULL);
    tdestroy(by_address, unmap_arena);
    by_address = NULL;
    fs_extents_finalize();
}

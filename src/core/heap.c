// An arena is one mapping of the node's file. Small blocks come from pooled arenas, each cut into
// equal slots; a large block is an arena of one slot, and so is our view of a peer's arena. All
// bookkeeping is private, out of the reach of peers and of stray stores.
#include "core/heap.h"

#include "core/error.h"
#include "core/map.h"
#include "core/node.h"

#include <fcntl.h>
#include <linux/mempolicy.h>
#include <search.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/queue.h>
#include <sys/syscall.h>
#include <unistd.h>

#define POOLED_ARENA_BYTES (2 * FS_MIB)
#define LARGEST_SLOT (256 * FS_KIB)
// Backing a page costs microseconds, and programs make and free windows of one size over and over.
// The allowance for freed blocks grows, within a bound, once a larger one has been freed.
#define SPARE_BYTES (32 * FS_MIB)
#define LARGEST_SPARE (128 * FS_MIB)

typedef struct arena {
    char *base;
    size_t bytes, slot_bytes;
    uint64_t file_offset;
    uint32_t slots, fresh_slot; // slots from fresh_slot on have never been used
    uint32_t *references;       // of each slot
    uint32_t *freed, freed_count;
    fs_heap_attachment *attachment;
    bool may_be_spare; // a large block's, whose pages need not be fresh
    bool was_spare;
    LIST_ENTRY(arena) link; // among its size's arenas that have room, or the spares
} arena;

static void *arenas; // a search tree, by address
static fs_map arenas_by_offset;
static LIST_HEAD(arena_list, arena) with_room[32]; // by log2 of the slot size
static struct arena_list spares;                   // freed large blocks, the latest first
static size_t spare_allowance = SPARE_BYTES;
static uint64_t slice_used;

// Overlap counts as equality, so that a probe for one byte finds the arena around it.
static int by_address(const void *left, const void *right) {
    const arena *a = left, *b = right;
    uintptr_t a_base = (uintptr_t)a->base, b_base = (uintptr_t)b->base;
    return (a_base >= b_base + b->bytes) - (a_base + a->bytes <= b_base);
}

static arena *arena_at(const void *address) {
    arena **found = tfind(&(arena){.base = (char *)address, .bytes = 1}, &arenas, by_address);
    return found ? *found : NULL;
}

static uint32_t slot_of(const arena *owner, const void *address) {
    return (uint32_t)((size_t)((const char *)address - owner->base) / owner->slot_bytes);
}

static bool is_pooled(const arena *owner) { return owner->slots > 1; }

static bool is_full(const arena *owner) {
    return owner->fresh_slot == owner->slots && owner->freed_count == 0;
}

static struct arena_list *list_for(size_t slot_bytes) {
    return &with_room[__builtin_ctzl(slot_bytes)];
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

static int map_arena(uint64_t file_offset, size_t bytes, size_t slot_bytes, size_t alignment,
                     arena **out) {
    char *base;
    FS_TRY(map_file(file_offset, bytes, alignment, &base));
    arena *made = FS_NEW(arena);
    uint32_t slots = (uint32_t)(bytes / slot_bytes);
    *made = (arena){base,
                    bytes,
                    slot_bytes,
                    file_offset,
                    slots,
                    .references = fs_allocate_zeroed(slots, sizeof *made->references),
                    .freed = fs_allocate(slots * sizeof *made->freed)};
    if (!tsearch(made, &arenas, by_address)) fs_fatal("out of memory for the heap's index");
    fs_map_set(&arenas_by_offset, file_offset, made);
    *out = made;
    return MPI_SUCCESS;
}

static int create_arena(size_t bytes, size_t slot_bytes, size_t alignment, arena **out) {
    FS_TRY(fs_heap_check_room(slot_bytes));
    size_t file_bytes = fs_align_up(bytes, POOLED_ARENA_BYTES); // keeps huge pages possible
    if (file_bytes > fs_node.slice - slice_used)
        return fs_error(MPI_ERR_NO_MEM,
                        "%zu bytes do not fit in this rank's part of the node's "
                        "shared memory (see ulimit -f)",
                        bytes);
    FS_TRY(map_arena(((size_t)fs_node.index + 1) * fs_node.slice + slice_used, bytes, slot_bytes,
                     alignment, out));
    slice_used += file_bytes;
    return MPI_SUCCESS;
}

static bool is_own(uint64_t file_offset) {
    return file_offset / fs_node.slice == (size_t)fs_node.index + 1;
}

static void unmap_arena(void *record) {
    arena *owner = record;
    if (owner->attachment) owner->attachment->detach(owner->attachment);
    munmap(owner->base, owner->bytes);
    free(owner->references);
    free(owner->freed);
    free(owner);
}

// The file would keep a range's memory policies for good. The kernel skips a change that this
// mapping already has, so the first call covers those that peers set through theirs.
static void forget_policies(const arena *owner) {
    syscall(SYS_mbind, owner->base, owner->bytes, (long)MPOL_LOCAL, NULL, 0UL, 0UL);
    syscall(SYS_mbind, owner->base, owner->bytes, (long)MPOL_DEFAULT, NULL, 0UL, 0UL);
}

static void destroy_arena(arena *owner) {
    off_t offset = (off_t)owner->file_offset, bytes = (off_t)owner->bytes;
    tdelete(owner, &arenas, by_address);
    fs_map_remove(&arenas_by_offset, owner->file_offset);
    if (is_own(owner->file_offset)) forget_policies(owner);
    unmap_arena(owner);
    if (is_own((uint64_t)offset))
        fallocate(fs_node.file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset, bytes);
}

static int pooled_arena_for(size_t bytes, arena **out) {
    size_t slot_bytes = FS_CACHE_LINE;
    while (slot_bytes < bytes) slot_bytes *= 2;
    struct arena_list *list = list_for(slot_bytes);
    if (LIST_EMPTY(list)) {
        arena *made;
        FS_TRY(create_arena(POOLED_ARENA_BYTES, slot_bytes, slot_bytes, &made));
        LIST_INSERT_HEAD(list, made, link);
    }
    *out = LIST_FIRST(list);
    return MPI_SUCCESS;
}

static void trim_spares(size_t allowance) {
    size_t kept = 0;
    for (arena *each = LIST_FIRST(&spares), *next; each; each = next) {
        next = LIST_NEXT(each, link);
        if ((kept += each->bytes) <= allowance) continue;
        LIST_REMOVE(each, link);
        destroy_arena(each);
    }
}

static void keep_spare(arena *freed) {
    if (freed->bytes > spare_allowance) {
        spare_allowance = SPARE_BYTES + freed->bytes;
        destroy_arena(freed);
        return;
    }
    LIST_INSERT_HEAD(&spares, freed, link);
    trim_spares(spare_allowance);
}

bool fs_heap_drop_spares(void) {
    bool had_any = !LIST_EMPTY(&spares);
    trim_spares(0);
    return had_any;
}

static int large_arena_for(size_t bytes, size_t alignment, arena **out) {
    size_t pages = fs_align_up(FS_MAX(bytes, 1), fs_page_size());
    if (pages == POOLED_ARENA_BYTES) pages += fs_page_size(); // peers know a pool by its size
    bool may_be_spare = alignment < FS_HEAP_UNPOOLED && pages <= LARGEST_SPARE;
    arena *found = may_be_spare ? LIST_FIRST(&spares) : NULL;
    while (found && found->bytes != pages) found = LIST_NEXT(found, link);
    bool was_spare = found;
    if (was_spare)
        LIST_REMOVE(found, link);
    else
        FS_TRY(create_arena(pages, pages, FS_MAX(alignment, POOLED_ARENA_BYTES), &found));
    found->may_be_spare = may_be_spare;
    found->was_spare = was_spare;
    found->fresh_slot = 0;
    *out = found;
    return MPI_SUCCESS;
}

int fs_heap_allocate(size_t bytes, size_t alignment, void **out) {
    arena *owner;
    if (FS_MAX(bytes, alignment) <= LARGEST_SLOT)
        FS_TRY(pooled_arena_for(FS_MAX(bytes, alignment), &owner));
    else
        FS_TRY(large_arena_for(bytes, alignment, &owner));
    uint32_t slot = owner->freed_count ? owner->freed[--owner->freed_count] : owner->fresh_slot++;
    owner->references[slot] = 1;
    if (is_pooled(owner) && is_full(owner)) LIST_REMOVE(owner, link);
    *out = owner->base + slot * owner->slot_bytes;
    return MPI_SUCCESS;
}

static arena *arena_holding(const void *address, size_t bytes) {
    arena *owner = arena_at(address);
    if (!owner) return NULL;
    uint32_t slot = slot_of(owner, address);
    const char *end = owner->base + (slot + 1) * owner->slot_bytes;
    return bytes <= (size_t)(end - (const char *)address) && owner->references[slot] ? owner : NULL;
}

bool fs_heap_share(const void *address, size_t bytes, fs_heap_ref *out) {
    arena *owner = arena_holding(address, bytes);
    if (!owner) return false;
    owner->references[slot_of(owner, address)]++;
    *out = fs_heap_ref_of(address);
    return true;
}

// A pooled arena lasts as long as its owner, so a view of one is kept for the next block in it.
static void release_slot(arena *owner, uint32_t slot) {
    if (--owner->references[slot] > 0) return;
    if (owner->may_be_spare) {
        keep_spare(owner);
    } else if (owner->bytes != POOLED_ARENA_BYTES) {
        destroy_arena(owner);
    } else if (is_pooled(owner)) {
        if (is_full(owner)) LIST_INSERT_HEAD(list_for(owner->slot_bytes), owner, link);
        owner->freed[owner->freed_count++] = slot;
    }
}

void fs_heap_release(const void *address) {
    arena *owner = arena_at(address);
    release_slot(owner, slot_of(owner, address));
}

bool fs_heap_is_reused(const void *address) { return arena_at(address)->was_spare; }

fs_heap_ref fs_heap_ref_of(const void *address) {
    const arena *owner = arena_at(address);
    return (fs_heap_ref){owner->file_offset, owner->bytes,
                         (uint64_t)((const char *)address - owner->base)};
}

fs_heap_attachment **fs_heap_attachment_of(const void *address, size_t bytes, void **arena_base,
                                           size_t *arena_bytes) {
    arena *owner = arena_holding(address, bytes);
    if (!owner) return NULL;
    *arena_base = owner->base;
    *arena_bytes = owner->bytes;
    return &owner->attachment;
}

int fs_heap_map(const fs_heap_ref *ref, void **out) {
    arena *mapped = fs_map_find(&arenas_by_offset, ref->arena);
    if (!mapped)
        FS_TRY(
            map_arena(ref->arena, ref->arena_bytes, ref->arena_bytes, POOLED_ARENA_BYTES, &mapped));
    if (!is_own(ref->arena)) mapped->references[0]++;
    *out = mapped->base + ref->offset;
    return MPI_SUCCESS;
}

void fs_heap_unmap(const fs_heap_ref *ref) {
    if (!is_own(ref->arena)) release_slot(fs_map_find(&arenas_by_offset, ref->arena), 0);
}

// Peers may still be reading, so the pages stay until the file's last user closes it.
void fs_heap_finalize(void) {
    fs_map_clear(&arenas_by_offset, NULL);
    tdestroy(arenas, unmap_arena);
    arenas = NULL;
    slice_used = 0;
    spare_allowance = SPARE_BYTES;
    LIST_INIT(&spares);
    for (size_t i = 0; i < FS_LENGTH(with_room); i++) LIST_INIT(&with_room[i]);
}

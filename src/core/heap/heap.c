// Blocks of every size, and views of peers' blocks. Backing a page costs microseconds and mapping
// one nearly as much, so a bounded number of freed large blocks and of unused views are kept.
#include "core/heap.h"

#include "core/heap/pool.h"
#include "core/heap/room.h"
#include "core/node.h"

// The allowance for spare blocks grows, within a bound, once a larger one has been freed.
#define SPARE_BYTES (32 * FS_MIB)
#define LARGEST_SPARE (128 * FS_MIB)

enum { UNUSED_VIEWS_PER_RANK = 4 };

// In both lists the latest comes first.
static fs_arena_list spares = TAILQ_HEAD_INITIALIZER(spares),
                     unused_views = TAILQ_HEAD_INITIALIZER(unused_views);
static size_t spare_bytes, spare_allowance = SPARE_BYTES, unused_view_count;

// ---- Large blocks

static void take_spare(fs_arena *spare) {
    TAILQ_REMOVE(&spares, spare, link);
    spare_bytes -= spare->bytes;
}

static void trim_spares(size_t allowance) {
    while (spare_bytes > allowance) {
        fs_arena *oldest = TAILQ_LAST(&spares, fs_arena_list);
        take_spare(oldest);
        fs_arena_destroy(oldest);
    }
}

static void keep_spare(fs_arena *freed) {
    if (freed->bytes > spare_allowance) {
        spare_allowance = SPARE_BYTES + freed->bytes;
        fs_arena_destroy(freed);
        return;
    }
    TAILQ_INSERT_HEAD(&spares, freed, link);
    spare_bytes += freed->bytes;
    trim_spares(spare_allowance);
}

bool fs_heap_drop_spares(void) {
    bool had_any = spare_bytes > 0;
    trim_spares(0);
    return fs_pools_trim() || had_any;
}

int fs_heap_check_room(size_t bytes) {
    // Reading the figures costs more than touching a small block, so those are counted together.
    static size_t unchecked;
    if (bytes < FS_MIB && (unchecked += bytes) < 16 * FS_MIB) return MPI_SUCCESS;
    unchecked = 0;
    int status = fs_room_check(bytes);
    return status != MPI_SUCCESS && fs_heap_drop_spares() ? fs_room_check(bytes) : status;
}

static int allocate_large(size_t bytes, size_t alignment, fs_heap_block *out) {
    size_t pages = fs_align_up(FS_MAX(bytes, 1), fs_page_size());
    if (pages == FS_POOL_BYTES) pages += fs_page_size();
    bool may_be_spare = alignment < FS_HEAP_UNPOOLED && pages <= LARGEST_SPARE;
    fs_arena *found = may_be_spare ? TAILQ_FIRST(&spares) : NULL;
    while (found && found->bytes != pages) found = TAILQ_NEXT(found, link);
    out->fresh_bytes = found ? 0 : pages;
    if (found) {
        take_spare(found);
    } else {
        FS_TRY(fs_heap_check_room(pages));
        FS_TRY(fs_arena_create(pages, FS_MAX(alignment, FS_HEAP_UNPOOLED), &found));
    }
    found->may_be_spare = may_be_spare;
    found->references = 1;
    out->base = found->base;
    return MPI_SUCCESS;
}

// ---- Blocks of any size

static int allocate_small(size_t bytes, size_t alignment, fs_heap_block *out) {
    FS_TRY(fs_pool_allocate(bytes, alignment, out));
    int status = fs_heap_check_room(out->fresh_bytes);
    if (status != MPI_SUCCESS) fs_heap_release(out->base);
    return status;
}

int fs_heap_allocate(size_t bytes, size_t alignment, fs_heap_block *out) {
    __typeof__(allocate_small) *allocate =
        FS_MAX(bytes, alignment) <= FS_POOL_LARGEST_SLOT ? allocate_small : allocate_large;
    int status = allocate(bytes, alignment, out);
    return status != MPI_SUCCESS && fs_heap_drop_spares() ? allocate(bytes, alignment, out)
                                                          : status;
}

static fs_arena *arena_holding(const void *address, size_t bytes) {
    fs_arena *arena = fs_arena_at(address);
    if (!arena) return NULL;
    if (arena->pool) {
        const uint32_t *references = fs_pool_references(arena, address, bytes);
        return references && *references ? arena : NULL;
    }
    size_t room = (size_t)(arena->base + arena->bytes - (const char *)address);
    return bytes <= room && arena->references ? arena : NULL;
}

bool fs_heap_share(const void *address, size_t bytes, fs_heap_ref *out) {
    fs_arena *arena = arena_holding(address, bytes);
    if (!arena) return false;
    if (arena->pool)
        ++*fs_pool_references(arena, address, bytes);
    else
        arena->references++;
    *out = fs_heap_ref_of(address);
    return true;
}

fs_heap_ref fs_heap_ref_of(const void *address) {
    const fs_arena *arena = fs_arena_at(address);
    return (fs_heap_ref){arena->file_offset, arena->bytes,
                         (uint64_t)((const char *)address - arena->base), (uint64_t)arena->owner};
}

fs_heap_attachment **fs_heap_attachment_of(const void *address, size_t bytes, void **arena_base,
                                           size_t *arena_bytes) {
    fs_arena *arena = arena_holding(address, bytes);
    // A peer may discard the free pages of its pool, which a registration would not notice.
    if (!arena || (!arena->pool && arena->bytes == FS_POOL_BYTES)) return NULL;
    *arena_base = arena->base;
    *arena_bytes = arena->bytes;
    return &arena->attachment;
}

// ---- Views

static void take_unused_view(fs_arena *view) {
    TAILQ_REMOVE(&unused_views, view, link);
    unused_view_count--;
}

// The next small block of its owner's is probably in the same pool.
static void keep_unused_view(fs_arena *view) {
    TAILQ_INSERT_HEAD(&unused_views, view, link);
    if (++unused_view_count <= UNUSED_VIEWS_PER_RANK * (size_t)fs_node.size) return;
    fs_arena *oldest = TAILQ_LAST(&unused_views, fs_arena_list);
    take_unused_view(oldest);
    fs_arena_destroy(oldest);
}

int fs_heap_map(const fs_heap_ref *ref, void **out) {
    fs_arena *arena = fs_arena_named(ref);
    if ((int)ref->owner != fs_node.index) {
        if (!arena)
            FS_TRY(fs_arena_view(ref, &arena));
        else if (arena->references == 0)
            take_unused_view(arena);
        arena->owner = (int)ref->owner;
        arena->references++;
    }
    *out = arena->base + ref->offset;
    return MPI_SUCCESS;
}

static void release_whole(fs_arena *arena) {
    if (--arena->references > 0) return;
    if (arena->may_be_spare)
        keep_spare(arena);
    else if (arena->bytes == FS_POOL_BYTES)
        keep_unused_view(arena);
    else
        fs_arena_destroy(arena);
}

void fs_heap_unmap(const fs_heap_ref *ref) {
    if ((int)ref->owner != fs_node.index) release_whole(fs_arena_named(ref));
}

void fs_heap_release(const void *address) {
    fs_arena *arena = fs_arena_at(address);
    arena->pool ? fs_pool_release(arena, address) : release_whole(arena);
}

void fs_heap_finalize(void) {
    fs_arenas_finalize();
    fs_pools_finalize();
    TAILQ_INIT(&spares);
    TAILQ_INIT(&unused_views);
    spare_bytes = unused_view_count = 0;
    spare_allowance = SPARE_BYTES;
}

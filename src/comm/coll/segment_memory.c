#include "comm/coll/segment_memory.h"

#include "affinity/affinity.h"
#include "core/memcheck.h"

#include <stdlib.h>

// Segments that this rank owns and has left, and others may still be reading.
static SLIST_HEAD(segment_list, fs_coll_segment) retired;

static void reap(bool regardless) {
    struct segment_list remaining = SLIST_HEAD_INITIALIZER(remaining);
    for (fs_coll_segment *segment = SLIST_FIRST(&retired), *next; segment; segment = next) {
        next = SLIST_NEXT(segment, link);
        // Pairs with the release in fs_coll_segment_leave: their reads come before the memory's
        // reuse.
        if (regardless || !atomic_load_explicit(&segment->shared->present, memory_order_acquire)) {
            fs_heap_release(segment->shared);
            free(segment);
        } else {
            SLIST_INSERT_HEAD(&remaining, segment, link);
        }
    }
    retired = remaining;
}

void fs_coll_segments_finalize(void) { reap(true); }

static size_t shared_area_bytes(const fs_coll_segment *segment) {
    return sizeof(fs_coll_shared_area) + (size_t)segment->size * sizeof(fs_coll_slot[2]);
}

void fs_coll_segment_leave(fs_coll_segment *segment) {
    if (segment->shared)
        fs_memcheck_define(segment->shared, shared_area_bytes(segment)); // for its next use
    if (segment->leaders) fs_group_release(segment->leaders);
    if (segment->shared)
        atomic_fetch_sub_explicit(&segment->shared->present, 1, memory_order_release);
    if (segment->shared && segment->rank == 0) {
        SLIST_INSERT_HEAD(&retired, segment, link);
        return;
    }
    if (segment->shared) fs_heap_unmap(&segment->ref);
    free(segment);
}

void fs_coll_segment_allocate(fs_coll_segment *segment) {
    reap(false);
    size_t bytes = shared_area_bytes(segment);
    void *memory;
    if (fs_affinity_allocate(bytes, FS_CACHE_LINE, FS_PLACE_DEFAULT, &memory) != MPI_SUCCESS)
        return;
    segment->shared = memset(memory, 0, bytes);
    atomic_init(&segment->shared->present, segment->size);
    segment->ref = fs_heap_ref_of(memory);
}

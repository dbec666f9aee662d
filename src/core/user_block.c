#include "core/user_block.h"

#include "core/heap.h"
#include "core/map.h"
#include "core/tsan.h"

#include <stdlib.h>
#include <sys/queue.h>

void asan_poison(const void *start, size_t bytes) FS_IF_PRESENT("__asan_poison_memory_region");
void asan_unpoison(const void *start, size_t bytes) FS_IF_PRESENT("__asan_unpoison_memory_region");

enum { LEAST_MARGIN = 256 };
// A larger block is unmapped when it is freed, so a later access to it faults.
#define QUARANTINE_BYTES (128 * FS_MIB)

typedef struct guarded {
    char *block;
    size_t total;
    STAILQ_ENTRY(guarded) link;
} guarded;

static fs_map by_start;
static STAILQ_HEAD(, guarded) quarantine = STAILQ_HEAD_INITIALIZER(quarantine); // oldest first
static size_t quarantined_bytes;

// A block of a page or more starts on a page with its margin too.
fs_user_layout fs_user_layout_of(size_t bytes, size_t alignment) {
    if (!asan_poison) return (fs_user_layout){0, bytes, bytes};
    size_t margin = bytes >= fs_page_size() ? fs_page_size() : LEAST_MARGIN;
    size_t start = FS_MAX(margin, alignment);
    return (fs_user_layout){start, start + bytes,
                            start + fs_align_up(bytes, FS_CACHE_LINE) + margin};
}

void *fs_user_block_open(void *block, fs_user_layout layout) {
    fs_tsan_tell(FS_TSAN_ALLOCATE);
    char *start = (char *)block + layout.start;
    if (layout.start == 0) return start;
    guarded *record = FS_NEW(guarded);
    *record = (guarded){block, layout.total};
    fs_map_set(&by_start, (uintptr_t)start, record);
    asan_poison(block, layout.start);
    asan_poison(record->block + layout.end, layout.total - layout.end);
    return start;
}

// NULL for a block without margins.
static guarded *take(void *start) {
    fs_tsan_tell(FS_TSAN_FREE);
    guarded *record = asan_poison ? fs_map_find(&by_start, (uintptr_t)start) : NULL;
    if (record) fs_map_remove(&by_start, (uintptr_t)start);
    return record;
}

static void unguard(void *object) {
    guarded *record = object;
    asan_unpoison(record->block, record->total);
    free(record);
}

static void give_back(guarded *record) {
    char *block = record->block;
    unguard(record);
    fs_heap_release(block);
}

static void trim_quarantine(size_t allowance) {
    for (guarded *oldest; quarantined_bytes > allowance && (oldest = STAILQ_FIRST(&quarantine));) {
        STAILQ_REMOVE_HEAD(&quarantine, link);
        quarantined_bytes -= oldest->total;
        give_back(oldest);
    }
}

void fs_user_block_free(void *start) {
    guarded *record = take(start);
    if (!record) {
        fs_heap_release(start);
    } else if (record->total > QUARANTINE_BYTES) {
        give_back(record);
    } else {
        asan_poison(record->block, record->total);
        STAILQ_INSERT_TAIL(&quarantine, record, link);
        quarantined_bytes += record->total;
        trim_quarantine(QUARANTINE_BYTES);
    }
}

void fs_user_block_close_view(void *start) {
    guarded *record = take(start);
    if (record) unguard(record);
}

bool fs_user_blocks_drop_freed(void) {
    bool had_any = quarantined_bytes > 0;
    trim_quarantine(0);
    return had_any;
}

void fs_user_blocks_finalize(void) {
    trim_quarantine(0);
    fs_map_clear(&by_start, unguard);
}

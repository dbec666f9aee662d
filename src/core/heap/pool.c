// A page on which no block is live any more is idle. Idle pages are kept for reuse within an
// allowance, and beyond it those of the pool that has had them longest go back to the system.
#include "core/heap/pool.h"

#include "core/node.h"

#define IDLE_BYTES (4 * FS_MIB) // the allowance, besides an eighth of what is live

enum {
    EMPTY_POOL_BYTES = 64 * 1024, // what its mapping counts as
    SMALLEST_PAGE = 4096,
    SLOT_SIZES = 32,
};

typedef struct fs_pool {
    fs_arena *arena;
    size_t slot_bytes;
    uint32_t slots, fresh_slot; // slots from fresh_slot on have never been used
    uint32_t *references;       // of each slot
    uint32_t *freed, freed_count;
    size_t idle_bytes; // the arena is in `idle` unless this is 0
    LIST_ENTRY(fs_pool) link;
    struct page {
        uint16_t blocks; // live ones
        bool is_backed;
    } pages[FS_POOL_BYTES / SMALLEST_PAGE];
    uint32_t arrays[];
} pool;

static LIST_HEAD(pool_list, fs_pool) with_room[SLOT_SIZES]; // by log2 of the slot size
static fs_arena_list idle = TAILQ_HEAD_INITIALIZER(idle);
static size_t live_bytes, idle_bytes;

static struct pool_list *list_for(size_t slot_bytes) {
    return &with_room[__builtin_ctzl(slot_bytes)];
}

static bool is_full(const pool *self) {
    return self->fresh_slot == self->slots && self->freed_count == 0;
}

static bool is_empty(const pool *self) { return self->freed_count == self->fresh_slot; }

static bool is_idle(const struct page *page) { return page->is_backed && page->blocks == 0; }

static void set_idle_bytes(pool *self, size_t bytes) {
    if (self->idle_bytes && !bytes) TAILQ_REMOVE(&idle, self->arena, link);
    if (!self->idle_bytes && bytes) TAILQ_INSERT_TAIL(&idle, self->arena, link);
    idle_bytes += bytes - self->idle_bytes;
    self->idle_bytes = bytes;
}

// Also counts a new pool as idle, since it is empty.
static int create_pool(size_t slot_bytes) {
    fs_arena *arena;
    FS_TRY(fs_arena_create(FS_POOL_BYTES, slot_bytes, &arena));
    uint32_t slots = (uint32_t)(FS_POOL_BYTES / slot_bytes);
    pool *made = arena->pool =
        fs_allocate_zeroed(1, sizeof *made + 2 * (size_t)slots * sizeof *made->arrays);
    made->arena = arena;
    made->slot_bytes = slot_bytes;
    made->slots = slots;
    made->references = made->arrays;
    made->freed = made->arrays + slots;
    LIST_INSERT_HEAD(list_for(slot_bytes), made, link);
    set_idle_bytes(made, EMPTY_POOL_BYTES);
    return MPI_SUCCESS;
}

// How many of the pages under `bytes` from `offset` on have no memory yet.
static size_t unbacked_pages(const pool *self, size_t offset, size_t bytes) {
    size_t page = fs_page_size(), count = 0;
    for (size_t at = offset; at < offset + bytes; at += page)
        count += !self->pages[at / page].is_backed;
    return count;
}

static void occupy(pool *self, size_t offset, size_t bytes) {
    size_t page = fs_page_size(), no_longer_idle = is_empty(self) ? EMPTY_POOL_BYTES : 0;
    for (size_t at = offset; at < offset + self->slot_bytes; at += page) {
        struct page *each = &self->pages[at / page];
        if (is_idle(each)) no_longer_idle += page;
        each->blocks++;
        each->is_backed |= at < offset + bytes;
    }
    set_idle_bytes(self, self->idle_bytes - no_longer_idle);
    live_bytes += self->slot_bytes;
}

static void vacate(pool *self, size_t offset) {
    size_t page = fs_page_size(), now_idle = is_empty(self) ? EMPTY_POOL_BYTES : 0;
    for (size_t at = offset; at < offset + self->slot_bytes; at += page) {
        struct page *each = &self->pages[at / page];
        each->blocks--;
        if (is_idle(each)) now_idle += page;
    }
    set_idle_bytes(self, self->idle_bytes + now_idle);
    live_bytes -= self->slot_bytes;
}

int fs_pool_allocate(size_t bytes, size_t alignment, fs_heap_block *out) {
    size_t slot_bytes = FS_CACHE_LINE;
    while (slot_bytes < FS_MAX(bytes, alignment)) slot_bytes *= 2;
    if (LIST_EMPTY(list_for(slot_bytes))) FS_TRY(create_pool(slot_bytes));
    pool *self = LIST_FIRST(list_for(slot_bytes));
    uint32_t slot = self->freed_count ? self->freed[self->freed_count - 1] : self->fresh_slot;
    size_t offset = slot * slot_bytes, unbacked = unbacked_pages(self, offset, bytes);
    occupy(self, offset, bytes);
    self->freed_count ? self->freed_count-- : self->fresh_slot++;
    self->references[slot] = 1;
    if (is_full(self)) LIST_REMOVE(self, link);
    *out = (fs_heap_block){self->arena->base + offset, unbacked * fs_page_size()};
    return MPI_SUCCESS;
}

static uint32_t slot_at(const fs_arena *arena, const void *address) {
    return (uint32_t)((size_t)((const char *)address - arena->base) / arena->pool->slot_bytes);
}

uint32_t *fs_pool_references(const fs_arena *arena, const void *address, size_t bytes) {
    uint32_t slot = slot_at(arena, address);
    const char *end = arena->base + (slot + 1) * arena->pool->slot_bytes;
    return bytes <= (size_t)(end - (const char *)address) ? &arena->pool->references[slot] : NULL;
}

// A page that is not marked may have been touched all the same, so whole free runs are discarded.
static void discard_free_pages(pool *self) {
    size_t page = fs_page_size(), count = FS_POOL_BYTES / page;
    for (size_t first = 0, end; first < count; first = end + 1) {
        bool has_idle = false;
        for (end = first; end < count && self->pages[end].blocks == 0; end++) {
            has_idle |= self->pages[end].is_backed;
            self->pages[end].is_backed = false;
        }
        if (has_idle)
            fs_node_discard(self->arena->file_offset + first * page, (end - first) * page);
    }
}

// A device that has registered a pool holds on to its pages, so those go only with the pool. They
// stop counting, and their next user touches them again.
static void give_back(pool *self) {
    set_idle_bytes(self, 0);
    if (is_empty(self)) {
        LIST_REMOVE(self, link);
        fs_arena_destroy(self->arena);
    } else if (!self->arena->attachment) {
        discard_free_pages(self);
    } else {
        for (struct page *each = self->pages; each < self->pages + FS_LENGTH(self->pages); each++)
            each->is_backed &= each->blocks > 0;
    }
}

static void trim(size_t allowance) {
    while (idle_bytes > allowance) give_back(TAILQ_FIRST(&idle)->pool);
}

void fs_pool_release(fs_arena *arena, const void *address) {
    pool *self = arena->pool;
    uint32_t slot = slot_at(arena, address);
    if (--self->references[slot] > 0) return;
    if (is_full(self)) LIST_INSERT_HEAD(list_for(self->slot_bytes), self, link);
    self->freed[self->freed_count++] = slot;
    vacate(self, slot * self->slot_bytes);
    trim(IDLE_BYTES + live_bytes / 8);
}

bool fs_pools_trim(void) {
    bool had_any = idle_bytes > 0;
    trim(0);
    return had_any;
}

void fs_pools_finalize(void) {
    for (size_t i = 0; i < FS_LENGTH(with_room); i++) LIST_INIT(&with_room[i]);
    TAILQ_INIT(&idle);
    live_bytes = idle_bytes = 0;
}

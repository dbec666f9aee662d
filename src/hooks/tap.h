// What the checker and the two libraries of hooks know of each other. libfarside_threads stands in
// front of pthreads, OpenMP and free, and defines the tap. libfarside_check takes the calls that a
// compiler puts before each load and store. Neither does anything until the checker connects.
#ifndef FS_HOOKS_TAP_H
#define FS_HOOKS_TAP_H

#include "core/base.h"

#define FS_HOOK __attribute__((visibility("default")))

// ---- Loads and stores

typedef enum { FS_TOUCH_LOAD, FS_TOUCH_POLL, FS_TOUCH_STORE } fs_touch_kind;

// What one instruction has done: `count` accesses of `length` bytes, `stride` apart.
typedef struct {
    uintptr_t return_address;
    uintptr_t first, next; // `next` would continue the series
    ptrdiff_t stride;
    size_t length, count;
    fs_touch_kind kind;
} fs_touch;

enum { FS_TOUCHES = 1024, FS_RECENT_TOUCHES = 1024 };

// One thread's touches since the checker last took them.
typedef struct {
    size_t count;
    uint16_t recent[FS_RECENT_TOUCHES]; // a guess at each instruction's latest
    fs_touch touches[FS_TOUCHES];
} fs_touch_log;

// Says which pages may matter to the checker. Pages that are 4 GiB apart share a flag.
enum { FS_FILTER_PAGE_BYTES = 4096, FS_FILTER_PAGES = 1 << 20 };
typedef struct {
    atomic_bool pages[FS_FILTER_PAGES]; // relaxed: a late flag loses only a racing touch
} fs_page_filter;

static inline size_t fs_filter_index(uintptr_t address) {
    return address / FS_FILTER_PAGE_BYTES % FS_FILTER_PAGES;
}

static inline bool fs_filter_has(const fs_page_filter *filter, uintptr_t address) {
    return atomic_load_explicit(&filter->pages[fs_filter_index(address)], memory_order_relaxed);
}

// How many flags a range has.
static inline size_t fs_filter_pages_of(uintptr_t start, size_t bytes) {
    size_t pages = (start % FS_FILTER_PAGE_BYTES + bytes - 1) / FS_FILTER_PAGE_BYTES + 1;
    return bytes ? FS_MIN(pages, FS_FILTER_PAGES) : 0;
}

static inline bool fs_filter_has_any(const fs_page_filter *filter, uintptr_t start, size_t bytes) {
    for (size_t page = fs_filter_pages_of(start, bytes); page-- > 0;)
        if (fs_filter_has(filter, start + page * FS_FILTER_PAGE_BYTES)) return true;
    return false;
}

// ---- The tap

typedef struct {
    // What a thread did before it released a key comes before what one does after acquiring it.
    void (*release)(const void *key);
    void (*acquire)(const void *key);
    // Gives this thread a log with room in it, or leaves *log as it is.
    void (*make_room)(fs_touch_log **log);
    void (*freeing)(const void *start, size_t bytes, uintptr_t return_address);
} fs_tap_listener;

typedef struct {
    const fs_tap_listener *_Atomic listener; // NULL unless the checker tells threads apart
    bool is_in_front;     // the program's calls of pthreads really come to libfarside_threads
    bool is_instrumented; // some of the program was built with mpicc --check
    fs_page_filter filter;
} fs_tap;

#define FS_TAP_SYMBOL "farside_tap_1"
extern FS_HOOK fs_tap farside_tap_1;

// The acquire pairs with the checker's release of the pointer.
static inline const fs_tap_listener *fs_tap_connected(void) {
    return atomic_load_explicit(&farside_tap_1.listener, memory_order_acquire);
}

static inline void fs_tap_release(const void *key) {
    const fs_tap_listener *listener = fs_tap_connected();
    if (listener) listener->release(key);
}

static inline void fs_tap_acquire(const void *key) {
    const fs_tap_listener *listener = fs_tap_connected();
    if (listener) listener->acquire(key);
}

#endif

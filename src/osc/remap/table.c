// Which pages are moved, and who needs them. A range is made only where no earlier claim lies, and
// lasts while any claim overlaps it; so a claim's references are exactly the ranges that it
// overlaps.
#include "osc/remap/pages.h"

#include "core/loans.h"

#include <pthread.h>
#include <string.h>

// Each range splits a mapping, and every move reads the list of mappings.
enum { MAX_RANGES = 1024 };

typedef struct {
    fs_span pages;
    size_t references;
    void *copy; // during a fork
} range;

static LIST_HEAD(, fs_remap_claim) claims;

// In order of address. Changed under both the engine lock and this one, since any thread may fork.
static range ranges[MAX_RANGES];
static size_t range_count;
static pthread_mutex_t ranges_lock = PTHREAD_MUTEX_INITIALIZER;

// ---- Forks. The copy is made before the fork, since the parent may store at once after it.

static void before_fork(void) {
    pthread_mutex_lock(&ranges_lock);
    for (size_t i = 0; i < range_count; i++) ranges[i].copy = fs_pages_copy(ranges[i].pages);
}

static void after_fork_in_parent(void) {
    for (size_t i = 0; i < range_count; i++) fs_pages_drop_copy(ranges[i].pages, ranges[i].copy);
    pthread_mutex_unlock(&ranges_lock);
}

static void after_fork_in_child(void) {
    for (size_t i = 0; i < range_count; i++) fs_pages_adopt_copy(ranges[i].pages, ranges[i].copy);
    range_count = 0;
    pthread_mutex_unlock(&ranges_lock);
}

static bool watch_forks(void) {
    static bool is_watching;
    if (!is_watching)
        is_watching = pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child) == 0;
    return is_watching;
}

// ---- Ranges

static bool is_claimed(fs_span pages) {
    const fs_remap_claim *claim;
    LIST_FOREACH (claim, &claims, link)
        if (fs_spans_overlap(claim->memory, pages)) return true;
    return false;
}

static const char *insert_range(size_t index, fs_span pages) {
    if (is_claimed(pages)) return "another window uses some of it, unmapped";
    if (range_count == MAX_RANGES) return "1024 ranges are mapped already";
    if (!watch_forks()) return "free memory is short";
    const char *objection = fs_pages_move_in(pages);
    if (objection) return objection;
    memmove(&ranges[index + 1], &ranges[index], (range_count++ - index) * sizeof *ranges);
    ranges[index] = (range){pages};
    return NULL;
}

// Makes a range of each gap that those in the table leave.
static const char *cover(fs_span pages) {
    for (size_t i = 0; pages.low < pages.high; i++) {
        if (i < range_count && ranges[i].pages.high <= pages.low) continue;
        if (i == range_count || ranges[i].pages.low > pages.low) {
            uintptr_t end = i == range_count ? pages.high : FS_MIN(pages.high, ranges[i].pages.low);
            const char *objection = insert_range(i, (fs_span){pages.low, end});
            if (objection) return objection;
        } else if (!fs_pages_are_moved(ranges[i].pages)) {
            return "it was freed while another window used it";
        }
        pages.low = ranges[i].pages.high;
    }
    return NULL;
}

static void move_out_unneeded(void) {
    size_t kept = 0;
    for (size_t i = 0; i < range_count; i++) {
        if (ranges[i].references > 0)
            ranges[kept++] = ranges[i];
        else
            fs_pages_move_out(ranges[i].pages);
    }
    range_count = kept;
}

// ---- Claims

void fs_remap_claim_as_is(fs_remap_claim *claim, void *base, size_t bytes) {
    if (bytes == 0) return;
    claim->memory = (fs_span){(uintptr_t)base, (uintptr_t)base + bytes};
    LIST_INSERT_HEAD(&claims, claim, link);
    for (size_t i = 0; i < range_count; i++)
        ranges[i].references += fs_spans_overlap(ranges[i].pages, claim->memory);
}

const char *fs_remap_claim_moved(fs_remap_claim *claim, void *base, size_t bytes) {
    fs_span pages = fs_remap_interior((uintptr_t)base, bytes);
    const char *objection = "it holds no whole page";
    if (fs_span_bytes(pages) > 0) {
        fs_loans_await();
        pthread_mutex_lock(&ranges_lock);
        objection = cover(pages);
        if (objection) move_out_unneeded();
        pthread_mutex_unlock(&ranges_lock);
    }
    fs_remap_claim_as_is(claim, base, bytes);
    return objection;
}

static bool overlaps_a_range(fs_span memory) {
    for (size_t i = 0; i < range_count; i++)
        if (fs_spans_overlap(ranges[i].pages, memory)) return true;
    return false;
}

void fs_remap_release(fs_remap_claim *claim) {
    if (fs_span_bytes(claim->memory) == 0) return;
    if (overlaps_a_range(claim->memory)) {
        fs_loans_await();
        pthread_mutex_lock(&ranges_lock);
        for (size_t i = 0; i < range_count; i++)
            ranges[i].references -= fs_spans_overlap(ranges[i].pages, claim->memory);
        move_out_unneeded();
        pthread_mutex_unlock(&ranges_lock);
    }
    LIST_REMOVE(claim, link);
    claim->memory = (fs_span){0};
}

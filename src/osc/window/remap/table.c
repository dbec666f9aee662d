// Which pages are moved, and who needs them. A range is made only where no earlier claim lies, and
// lasts while any claim overlaps it; so a claim's references are exactly the ranges that it
// overlaps.
#include "osc/window/remap/remap.h"

#include "core/in_flight.h"
#include "core/node.h"
#include "osc/window/remap/mirror.h"
#include "osc/window/remap/pages.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

// Each range takes up to three more of the mappings that the system allows a process.
enum { MAX_RANGES = FS_MIRRORS };

typedef struct {
    fs_span pages;
    size_t references;
    fs_mirror *mirror;
    char *parked; // its original mapping
} range;

static LIST_HEAD(, fs_remap_claim) claims;

// In order of address. Changed under both the engine lock and this one, since any thread may fork.
static range ranges[MAX_RANGES];
static size_t range_count;
static pthread_mutex_t ranges_lock = PTHREAD_MUTEX_INITIALIZER;

// ---- Forks

static bool is_watching_forks;

static void before_fork(void) {
    pthread_mutex_lock(&ranges_lock);
    if (range_count > 0) fs_mirrors_before_fork();
}

static void after_fork_in_parent(void) {
    if (range_count > 0) fs_mirrors_after_fork(false);
    pthread_mutex_unlock(&ranges_lock);
}

static void after_fork_in_child(void) {
    if (range_count > 0) fs_mirrors_after_fork(true);
    range_count = 0;
    fs_survey_close();
    pthread_mutex_unlock(&ranges_lock);
}

// The earliest handlers run closest to the fork, so the program's own see private memory. Only an
// allocator's must be earlier still, since these allocate.
__attribute__((constructor)) static void watch_forks(void) {
    void *volatile wakes_allocator = malloc(1);
    free(wakes_allocator);
    is_watching_forks = pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child) == 0;
}

// ---- Ranges

static bool is_claimed(fs_span pages) {
    const fs_remap_claim *claim;
    LIST_FOREACH (claim, &claims, link)
        if (fs_spans_overlap(claim->memory, pages)) return true;
    return false;
}

// Whether a range's pages from `address` on are still as they were put. *found is then their
// mapping, which may go on beyond the range. Otherwise it ends where they might be so again.
static bool is_in_place(const range *moved, uintptr_t address, fs_mapping *found) {
    bool exists = fs_survey_mapping(address, found);
    if (exists && found->span.low == address)
        return found->kind == FS_MAPPING_NODE_FILE &&
               found->file_offset == address + moved->mirror->shift;
    found->span.high = exists ? found->span.low : moved->pages.high;
    return false;
}

static bool is_intact(const range *moved) {
    for (fs_mapping found = {.span.high = moved->pages.low}; found.span.high < moved->pages.high;)
        if (!is_in_place(moved, found.span.high, &found)) return false;
    return true;
}

// Whether the start of a mapping of a mirror is a stray: the program has moved it there, or grown
// it beyond its range. The mapping is cut to as much as is alike in that.
static bool starts_with_stray(fs_mapping *found, const fs_mirror *mirror) {
    if (found->file_offset != found->span.low + mirror->shift) return true;
    for (const range *each = ranges; each < ranges + range_count; each++) {
        if (each->mirror != mirror || !fs_spans_overlap(each->pages, found->span)) continue;
        bool is_stray = found->span.low < each->pages.low;
        found->span.high = FS_MIN(found->span.high, is_stray ? each->pages.low : each->pages.high);
        return is_stray;
    }
    return true;
}

// Returns false if one has to stay, because a window uses it where it now is.
static bool move_out_strays(fs_mirror *mirror) {
    fs_mapping *mappings;
    size_t count = fs_mirror_mappings(mirror, &mappings);
    bool are_all_out = true;
    for (fs_mapping *rest = mappings; rest < mappings + count; rest++) {
        for (fs_mapping part; rest->span.low < rest->span.high; rest->span.low = part.span.high) {
            part = *rest;
            bool is_stray = starts_with_stray(&part, mirror);
            if (is_stray && is_claimed(part.span))
                are_all_out = false;
            else if (is_stray)
                fs_pages_move_out(&part, NULL, &mirror->is_spent);
            rest->file_offset += fs_span_bytes(part.span);
        }
    }
    free(mappings);
    return are_all_out;
}

// Strays go first, since they may have the same pages. Returns false if the range has to stay.
static bool move_out(const range *moved) {
    fs_mirror *mirror = moved->mirror;
    if (!move_out_strays(mirror)) return false;
    for (uintptr_t address = moved->pages.low, end; address < moved->pages.high; address = end) {
        fs_mapping found;
        bool is_there = is_in_place(moved, address, &found);
        end = found.span.high = FS_MIN(found.span.high, moved->pages.high);
        char *parked = moved->parked + (address - moved->pages.low);
        if (is_there)
            fs_pages_move_out(&found, parked, &mirror->is_spent);
        else
            munmap(parked, end - address);
    }
    fs_node_discard(moved->pages.low + mirror->shift, fs_span_bytes(moved->pages));
    fs_mirror_release(mirror);
    return true;
}

// Makes a range of as much of the pages as lies in one mapping.
static const char *insert_range(size_t index, fs_span pages, fs_mirror *mirror) {
    fs_mapping found;
    if (range_count == MAX_RANGES) return "1024 ranges are mapped already";
    if (is_claimed(pages)) return "another window uses some of it, unmapped";
    if (!is_watching_forks) return "free memory is short";
    if (!fs_survey_mapping(pages.low, &found) || found.span.low != pages.low)
        return "/proc/self/maps does not show it";
    range made = {{pages.low, FS_MIN(pages.high, found.span.high)}, 0, mirror};
    const char *objection = fs_pages_objection(&found);
    if (objection) return objection;
    objection =
        fs_pages_move_in(made.pages, pages.low + mirror->shift, &made.parked, &mirror->is_spent);
    if (objection) return objection;
    mirror->references++;
    memmove(&ranges[index + 1], &ranges[index], (range_count++ - index) * sizeof *ranges);
    ranges[index] = made;
    return NULL;
}

// Makes ranges of the gaps that those in the table leave.
static const char *cover(fs_span pages, fs_mirror *mirror) {
    for (size_t i = 0; pages.low < pages.high; i++) {
        if (i < range_count && ranges[i].pages.high <= pages.low) continue;
        if (i == range_count || ranges[i].pages.low > pages.low) {
            uintptr_t end = i == range_count ? pages.high : FS_MIN(pages.high, ranges[i].pages.low);
            const char *objection = insert_range(i, (fs_span){pages.low, end}, mirror);
            if (objection) return objection;
        }
        pages.low = ranges[i].pages.high;
    }
    return NULL;
}

// Takes a reference to the mirror of the ranges that the pages overlap, or else to a new one.
static const char *find_mirror(fs_span pages, fs_mirror **out) {
    fs_mirror *found = NULL;
    for (const range *each = ranges; each < ranges + range_count; each++) {
        if (!fs_spans_overlap(each->pages, pages)) continue;
        if (found && found != each->mirror) return "it spans memory that two windows mapped apart";
        if (!is_intact(each)) return "it was freed while another window used it";
        found = each->mirror;
    }
    if (!found) return fs_mirror_open(pages, out);
    found->references++;
    *out = found;
    return NULL;
}

static void move_out_unneeded(void) {
    for (size_t i = range_count; i-- > 0;)
        if (ranges[i].references == 0 && move_out(&ranges[i]))
            memmove(&ranges[i], &ranges[i + 1], (--range_count - i) * sizeof *ranges);
}

static const char *move_in(fs_span pages, uint64_t *file_offset) {
    fs_mirror *mirror;
    if (!fs_survey_open()) return "/proc/self/maps cannot be read";
    const char *objection = find_mirror(pages, &mirror);
    if (objection) return objection;
    objection = fs_mirror_admit(mirror, pages);
    if (!objection) objection = cover(pages, mirror);
    if (objection)
        move_out_unneeded();
    else
        *file_offset = pages.low + mirror->shift;
    fs_mirror_release(mirror);
    return objection;
}

static void unlock_ranges(void) {
    fs_user_pages_are_moved = range_count > 0;
    if (range_count == 0) fs_survey_close();
    pthread_mutex_unlock(&ranges_lock);
}

// ---- Claims

void fs_remap_claim_as_is(fs_remap_claim *claim, void *base, size_t bytes) {
    if (bytes == 0) return;
    claim->memory = (fs_span){(uintptr_t)base, (uintptr_t)base + bytes};
    LIST_INSERT_HEAD(&claims, claim, link);
    for (size_t i = 0; i < range_count; i++)
        ranges[i].references += fs_spans_overlap(ranges[i].pages, claim->memory);
}

const char *fs_remap_claim_moved(fs_remap_claim *claim, void *base, size_t bytes,
                                 uint64_t *file_offset) {
    fs_span pages = fs_remap_interior((uintptr_t)base, bytes);
    const char *objection = "it holds no whole page";
    if (fs_span_bytes(pages) > 0) {
        fs_in_flight_forbid();
        pthread_mutex_lock(&ranges_lock);
        objection = move_in(pages, file_offset);
        unlock_ranges();
        fs_in_flight_allow();
    }
    fs_remap_claim_as_is(claim, base, bytes);
    return objection;
}

// A range without references has had to wait for another claim to go.
static bool may_free_a_range(fs_span memory) {
    for (size_t i = 0; i < range_count; i++)
        if (fs_spans_overlap(ranges[i].pages, memory) || ranges[i].references == 0) return true;
    return false;
}

void fs_remap_release(fs_remap_claim *claim) {
    fs_span memory = claim->memory;
    if (fs_span_bytes(memory) == 0) return;
    bool frees = may_free_a_range(memory);
    if (frees) fs_in_flight_forbid();
    LIST_REMOVE(claim, link);
    claim->memory = (fs_span){0};
    if (!frees) return;
    pthread_mutex_lock(&ranges_lock);
    for (size_t i = 0; i < range_count; i++)
        ranges[i].references -= fs_spans_overlap(ranges[i].pages, memory);
    move_out_unneeded();
    unlock_ranges();
    fs_in_flight_allow();
}

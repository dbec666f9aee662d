// Which pages are moved, and who needs them. A range is made only where no earlier claim lies, and
// lasts while any claim overlaps it; so a claim's references are exactly the ranges that it
// overlaps.
#include "osc/remap/remap.h"

#include "core/loans.h"
#include "osc/remap/mirror.h"
#include "osc/remap/pages.h"

#include <pthread.h>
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

// The program may have unmapped, protected, grown or moved any of the pages.
static void move_out(const range *moved) {
    fs_mirror *mirror = moved->mirror;
    for (uintptr_t address = moved->pages.low, end; address < moved->pages.high; address = end) {
        fs_mapping found;
        bool is_there = is_in_place(moved, address, &found);
        mirror->is_disturbed |= !is_there;
        mirror->may_have_grown |= found.span.high > moved->pages.high;
        end = found.span.high = FS_MIN(found.span.high, moved->pages.high);
        char *parked = moved->parked + (address - moved->pages.low);
        if (is_there)
            fs_pages_move_out(&found, parked, &mirror->is_spent);
        else
            munmap(parked, end - address);
    }
    fs_mirror_release(mirror);
}

// Makes a range of as much of the pages as lies in one mapping.
static const char *insert_range(size_t index, fs_span pages, fs_mirror *mirror) {
    fs_mapping found;
    if (range_count == MAX_RANGES) return "1024 ranges are mapped already";
    if (is_claimed(pages)) return "another window uses some of it, unmapped";
    if (!watch_forks()) return "free memory is short";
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
    size_t kept = 0;
    for (size_t i = 0; i < range_count; i++) {
        if (ranges[i].references > 0)
            ranges[kept++] = ranges[i];
        else
            move_out(&ranges[i]);
    }
    range_count = kept;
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
        fs_loans_await();
        pthread_mutex_lock(&ranges_lock);
        objection = move_in(pages, file_offset);
        unlock_ranges();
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
        unlock_ranges();
    }
    LIST_REMOVE(claim, link);
    claim->memory = (fs_span){0};
}

// A site is described to a peer once, and is only a number after that.
#include "check/site.h"

#include "boot/boot.h"
#include "core/checksum.h"
#include "core/error.h"
#include "core/map.h"

static fs_map by_contents, by_instruction; // this rank's
static fs_map by_number;                   // every rank's, under pair(rank, number)
static fs_map described;                   // this rank's, under pair(peer, number)

static uint64_t pair(int rank, uint32_t number) { return (uint64_t)rank << 32 | number; }

static const fs_site *keep(const fs_site *site) {
    fs_site *kept = FS_NEW(fs_site);
    *kept = *site;
    fs_map_set(&by_number, pair(site->rank, site->number), kept);
    return kept;
}

// Sites whose 64-bit hashes collide would be named alike in a finding, and nothing worse.
static const fs_site *own_site(fs_site *site) {
    uint64_t hash =
        XXH3_64bits_withSeed(site->frames, sizeof site->frames, (uintptr_t)site->action);
    const fs_site *known = fs_map_find(&by_contents, hash);
    if (known) return known;
    site->rank = fs_job.rank;
    site->number = (uint32_t)by_contents.count;
    known = keep(site);
    fs_map_set(&by_contents, hash, (void *)known);
    return known;
}

// A walk of the stack would be a third of what an operation costs. So the last few are kept for
// each depth of the stack, by a hash of that.
enum { DEPTHS = 61, WALKS_PER_DEPTH = 16 };

static struct walks {
    size_t made;
    struct walk {
        const fs_site *site;
        fs_stack_print print;
    } last[WALKS_PER_DEPTH];
} walks_by_depth[DEPTHS];

FS_NOINLINE const fs_site *fs_site_of_call(const char *action) {
    const void *frame = __builtin_frame_address(0);
    struct walks *walks = &walks_by_depth[(uintptr_t)frame % DEPTHS];
    for (const struct walk *each = walks->last; each < walks->last + WALKS_PER_DEPTH; each++)
        if (fs_stack_matches(&each->print, frame) && each->site->action == action)
            return each->site;
    struct walk *oldest = &walks->last[walks->made++ % WALKS_PER_DEPTH];
    oldest->print.start = frame;
    fs_site site = {.action = action};
    site.depth = fs_find_callers(site.frames, FS_SITE_FRAMES, &oldest->print);
    return oldest->site = own_site(&site);
}

const fs_site *fs_site_of_instruction(const char *action, uintptr_t return_address) {
    uint64_t key = return_address ^ (uintptr_t)action << 32; // one call may both load and store
    const fs_site *known = fs_map_find(&by_instruction, key);
    if (known) return known;
    known = own_site(
        &(fs_site){.action = action, .depth = 1, .frames[0] = fs_code_of_call(return_address)});
    fs_map_set(&by_instruction, key, (void *)known);
    return known;
}

static void describe(int rank, const fs_site *site) {
    fs_note note = {0};
    FS_NOTE_PUT(&note, site->number);
    fs_note_put_text(&note, site->action);
    for (const fs_code *frame = site->frames; frame < site->frames + site->depth; frame++) {
        fs_note_put_text(&note, frame->object);
        FS_NOTE_PUT(&note, frame->offset);
    }
    fs_note_queue(rank, FS_NOTE_SITE, &note);
    fs_map_set(&described, pair(rank, site->number), (void *)site);
}

// Thousands of sites name the same few calls and objects.
static const char *shared_copy(const char *text) {
    static fs_map texts;
    uint64_t hash = XXH3_64bits(text, strlen(text));
    if (!fs_map_find(&texts, hash)) fs_map_set(&texts, hash, fs_duplicate(text));
    return fs_map_find(&texts, hash);
}

static void take_description(fs_note_reader *reader) {
    fs_site site = {reader->source, FS_NOTE_TAKE(reader, uint32_t)};
    site.action = shared_copy(fs_note_take_text(reader));
    for (; reader->next < reader->end && site.depth < FS_SITE_FRAMES; site.depth++) {
        site.frames[site.depth].object = shared_copy(fs_note_take_text(reader));
        site.frames[site.depth].offset = FS_NOTE_TAKE(reader, uintptr_t);
    }
    keep(&site);
}

void fs_note_put_site(fs_note *note, int rank, const fs_site *site) {
    if (rank != fs_job.rank && !fs_map_find(&described, pair(rank, site->number)))
        describe(rank, site);
    FS_NOTE_PUT(note, site->number);
}

const fs_site *fs_note_take_site(fs_note_reader *reader) {
    const fs_site *site =
        fs_map_find(&by_number, pair(reader->source, FS_NOTE_TAKE(reader, uint32_t)));
    if (!site) fs_fatal("rank %d named a site that the checker does not know", reader->source);
    return site;
}

// A description that was still queued when MPI last ended is lost.
void fs_sites_open(void) {
    fs_map_clear(&described, NULL);
    fs_notes_listen(FS_NOTE_SITE, take_description);
}

#include "check/memory/history.h"

#include "core/map.h"
#include "datatype/datatype.h"

#include <stdlib.h>
#include <sys/queue.h>

// Every access looks at all the records of its block, so this bounds its time.
enum { MOST_RECORDS_IN_BLOCK = 2048 };

typedef struct {
    fs_access access;
    fs_byte_set bytes;
} record;

typedef struct block {
    uintptr_t number;
    record *records; // oldest first
    size_t count, capacity, bitmaps;
    TAILQ_ENTRY(block) link;
} block;

static struct {
    fs_map blocks;
    TAILQ_HEAD(, block) by_use; // least recent first
    size_t bytes, most_bytes;
    fs_clock settled;
    bool has_forgotten;
} history;

// ---- Blocks, and the bound on their memory

static size_t cost_of(const block *of) {
    enum { MAP_AND_HEAP_BYTES = 64 };
    return sizeof *of + MAP_AND_HEAP_BYTES + of->capacity * sizeof(record) +
           of->bitmaps * FS_BLOCK_BITMAP_BYTES;
}

// A block's cost is out of the total between these two, while it changes.
static block *open_block(uintptr_t number) {
    block *found = fs_map_find(&history.blocks, number);
    if (found) {
        TAILQ_REMOVE(&history.by_use, found, link);
        history.bytes -= cost_of(found);
    } else {
        found = FS_NEW(block);
        found->number = number;
        fs_map_set(&history.blocks, number, found);
    }
    return found;
}

static void close_block(block *closing) {
    size_t kept = closing->bitmaps = 0;
    for (const record *each = closing->records; each < closing->records + closing->count; each++) {
        if (fs_byte_set_is_empty(&each->bytes)) continue;
        closing->bitmaps += each->bytes.bitmap != NULL;
        if (each != &closing->records[kept]) closing->records[kept] = *each;
        kept++;
    }
    closing->count = kept;
    if (kept > 0) {
        TAILQ_INSERT_TAIL(&history.by_use, closing, link);
        history.bytes += cost_of(closing);
    } else {
        fs_map_remove(&history.blocks, closing->number);
        free(closing->records);
        free(closing);
    }
}

static void drop(record *dropped) {
    history.has_forgotten |= !fs_clock_knows(&history.settled, dropped->access.end);
    fs_byte_set_clear(&dropped->bytes);
}

// Returns how many that was.
static size_t drop_settled(block *of) {
    size_t dropped = 0;
    for (record *each = of->records; each < of->records + of->count; each++) {
        if (!fs_clock_knows(&history.settled, each->access.end)) continue;
        drop(each);
        dropped++;
    }
    return dropped;
}

static void drop_oldest(block *of, size_t count) {
    for (size_t i = 0; i < count; i++) drop(&of->records[i]);
}

static void drop_least_recent_block(void) {
    block *oldest = open_block(TAILQ_FIRST(&history.by_use)->number);
    drop_oldest(oldest, oldest->count);
    close_block(oldest);
}

// It frees a quarter, so that its cost is spread over many accesses.
static void make_room(void) {
    for (size_t left = history.blocks.count; left > 0; left--) {
        block *next = open_block(TAILQ_FIRST(&history.by_use)->number);
        drop_settled(next);
        close_block(next);
    }
    while (history.bytes > history.most_bytes / 4 * 3) drop_least_recent_block();
}

// ---- Entering an access

static void note_clash(fs_history_entry *entry, const record *earlier, fs_conflict conflict) {
    fs_byte_set shared = fs_byte_sets_meeting(&earlier->bytes, &entry->gathered);
    if (fs_byte_set_is_empty(&shared)) return;
    uintptr_t start = entry->block * FS_BLOCK_BYTES;
    fs_span bytes = {start + shared.low, start + shared.high};
    for (fs_clash *each = entry->clashes; each < entry->clashes + entry->clash_count; each++) {
        if (each->earlier.site != earlier->access.site || each->conflict != conflict) continue;
        each->bytes.low = FS_MIN(each->bytes.low, bytes.low);
        each->bytes.high = FS_MAX(each->bytes.high, bytes.high);
        return;
    }
    if (entry->clash_count < FS_LENGTH(entry->clashes))
        entry->clashes[entry->clash_count++] = (fs_clash){earlier->access, conflict, bytes};
}

static void compare(fs_history_entry *entry, record *earlier) {
    const fs_access *access = &entry->access;
    if (access->form.is_in_burst && earlier->access.form.follows_burst) return;
    bool is_ordered = fs_clock_knows(entry->known, earlier->access.end);
    fs_conflict conflict = is_ordered ? FS_MAY_MEET : fs_access_conflict(access, &earlier->access);
    if (conflict != FS_MAY_MEET) note_clash(entry, earlier, conflict);
    // Whoever does not know the end of the earlier one cannot know this one's either.
    bool is_implied =
        is_ordered
            ? fs_access_subsumes(access, &earlier->access)
            : fs_stamp_timeline(access->end) == fs_stamp_timeline(earlier->access.end) &&
                  access->end > earlier->access.end && fs_access_repeats(access, &earlier->access);
    if (is_implied && access->end && access->end != earlier->access.end)
        fs_byte_set_thin(&earlier->bytes, &entry->gathered);
}

static void append(block *to, record appended) {
    if (to->count == to->capacity) {
        to->capacity = FS_MAX(2 * to->capacity, 2);
        to->records = fs_reallocate(to->records, to->capacity, sizeof(record));
    }
    to->records[to->count++] = appended;
}

static void enter_gathered(fs_history_entry *entry) {
    const fs_access *access = &entry->access;
    block *into = open_block(entry->block);
    record *same = NULL;
    for (record *each = into->records; each < into->records + into->count; each++) {
        if (fs_byte_sets_may_meet(&each->bytes, &entry->gathered)) compare(entry, each);
        if (each->access.end == access->end && fs_access_repeats(&each->access, access))
            same = each;
    }
    if (same) {
        fs_byte_set_add(&same->bytes, &entry->gathered);
    } else if (access->end) {
        if (into->count >= MOST_RECORDS_IN_BLOCK && drop_settled(into) < into->count / 4)
            drop_oldest(into, into->count / 4);
        append(into, (record){*access, entry->gathered});
        entry->gathered.bitmap = NULL;
    }
    fs_byte_set_clear(&entry->gathered);
    close_block(into);
    if (history.bytes > history.most_bytes) make_room();
}

void fs_history_finish(fs_history_entry *entry) {
    if (!fs_byte_set_is_empty(&entry->gathered)) enter_gathered(entry);
}

static fs_byte_set part_in_block(fs_span bytes, uintptr_t number) {
    uintptr_t start = number * FS_BLOCK_BYTES;
    return (fs_byte_set){NULL, (uint16_t)(FS_MAX(bytes.low, start) - start),
                         (uint16_t)FS_MIN(bytes.high - start, FS_BLOCK_BYTES)};
}

// A padded pair comes as a block for each member, from which its start cannot be told.
static uint8_t phase_of(fs_access_form form, uintptr_t address) {
    const fs_datatype *element = &fs_predefined_types[form.element];
    return (uint8_t)(form.kind == FS_ACCESS_ATOMIC && element->dense ? address % element->size : 0);
}

void fs_history_add(fs_history_entry *entry, fs_span bytes) {
    uint8_t phase = phase_of(entry->access.form, bytes.low);
    for (uintptr_t number = bytes.low / FS_BLOCK_BYTES; number * FS_BLOCK_BYTES < bytes.high;
         number++) {
        if (!entry->access.end && !fs_map_find(&history.blocks, number)) continue;
        if (number != entry->block || phase != entry->access.form.phase) fs_history_finish(entry);
        entry->block = number;
        entry->access.form.phase = phase;
        fs_byte_set part = part_in_block(bytes, number);
        fs_byte_set_add(&entry->gathered, &part);
    }
}

// ---- Searching

static const fs_site *find_store_in(const block *in, fs_span bytes, const fs_clock *known) {
    fs_byte_set wanted = part_in_block(bytes, in->number);
    for (const record *each = in->records; each < in->records + in->count; each++) {
        bool is_local = fs_access_is_programs(&each->access) || each->access.form.is_at_origin;
        if (!is_local || !fs_access_writes(&each->access) ||
            fs_clock_knows(known, each->access.end))
            continue;
        fs_byte_set shared = fs_byte_sets_meeting(&each->bytes, &wanted);
        if (!fs_byte_set_is_empty(&shared)) return each->access.site;
    }
    return NULL;
}

const fs_site *fs_history_find_store(fs_span bytes, const fs_clock *known) {
    const fs_site *site = NULL;
    for (uintptr_t number = bytes.low / FS_BLOCK_BYTES;
         !site && number * FS_BLOCK_BYTES < bytes.high; number++) {
        const block *in = fs_map_find(&history.blocks, number);
        if (in) site = find_store_in(in, bytes, known);
    }
    return site;
}

// ---- Forgetting

static void erase_in_block(uintptr_t number, fs_span bytes) {
    block *from = open_block(number);
    fs_byte_set gone = part_in_block(bytes, number);
    for (size_t i = 0; i < from->count; i++) fs_byte_set_remove(&from->records[i].bytes, &gone);
    close_block(from);
}

void fs_history_erase(fs_span bytes) {
    for (uintptr_t number = bytes.low / FS_BLOCK_BYTES; number * FS_BLOCK_BYTES < bytes.high;
         number++)
        if (fs_map_find(&history.blocks, number)) erase_in_block(number, bytes);
}

void fs_history_settle(const fs_clock *clock) { fs_clock_join(&history.settled, clock); }

bool fs_history_has_forgotten(void) { return history.has_forgotten; }

void fs_history_open(size_t most_bytes) {
    TAILQ_INIT(&history.by_use);
    history.most_bytes = most_bytes;
    history.has_forgotten = false;
}

void fs_history_close(void) {
    while (!TAILQ_EMPTY(&history.by_use)) drop_least_recent_block();
    fs_map_clear(&history.blocks, NULL);
    fs_clock_clear(&history.settled);
}

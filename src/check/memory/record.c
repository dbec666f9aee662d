#include "check/memory/record.h"

#include "boot/boot.h"
#include "check/findings/clash.h"
#include "check/findings/finding.h"

#include <stdlib.h>

enum { RUNS_IN_NOTE = 256 };

static fs_page_filter *watched;
static fs_alias *aliases;
static size_t alias_count;
static fs_stamp *open_bursts; // the ends of those on this rank
static size_t open_burst_count;
// A start clock is sent only when it has changed. These are the last, by peer.
static fs_map clocks_sent, clocks_received;

// ---- Which memory matters

void fs_watch(fs_span memory) {
    for (size_t page = fs_filter_pages_of(memory.low, fs_span_bytes(memory)); page-- > 0;) {
        size_t index = fs_filter_index(memory.low + page * FS_FILTER_PAGE_BYTES);
        atomic_store_explicit(&watched->pages[index], true, memory_order_relaxed);
    }
}

bool fs_is_watched(fs_span memory) {
    return fs_filter_has_any(watched, memory.low, fs_span_bytes(memory));
}

fs_span fs_span_of_buffer(const fs_buffer *buffer) {
    ptrdiff_t low, high;
    if (fs_buffer_bytes(buffer) == 0 || !fs_datatype_span(buffer->type, buffer->count, &low, &high))
        return (fs_span){0};
    return (fs_span){buffer->base + (uintptr_t)low, buffer->base + (uintptr_t)high};
}

void fs_alias_add(fs_alias alias) {
    for (size_t i = 0; i < alias_count; i++)
        if (aliases[i].owner == alias.owner) return;
    aliases = fs_reallocate(aliases, alias_count + 1, sizeof alias);
    aliases[alias_count++] = alias;
    fs_watch(alias.memory);
}

void fs_aliases_drop(const fs_checked_window *window) {
    for (size_t i = alias_count; i-- > 0;)
        if (aliases[i].owner->window == window) aliases[i] = aliases[--alias_count];
}

const fs_alias *fs_alias_in(fs_span memory) {
    const fs_alias *lowest = NULL;
    for (size_t i = 0; i < alias_count; i++)
        if (fs_spans_overlap(aliases[i].memory, memory) &&
            (!lowest || aliases[i].memory.low < lowest->memory.low))
            lowest = &aliases[i];
    return lowest;
}

// ---- Entering an access in this rank's history

static fs_span block_of(uintptr_t base, const fs_run *run, size_t index) {
    uintptr_t low = base + (uintptr_t)run->offset + index * (uintptr_t)run->stride;
    return (fs_span){low, low + run->length};
}

static void begin_entry(fs_history_entry *entry, const fs_timed_access *timed) {
    entry->access = timed->access;
    entry->known = timed->known;
    for (size_t i = 0; i < open_burst_count; i++)
        entry->access.form.follows_burst |= fs_clock_knows(timed->known, open_bursts[i]);
    entry->clash_count = entry->block = 0;
    entry->gathered = (fs_byte_set){0};
}

static void finish_entry(fs_history_entry *entry) {
    fs_history_finish(entry);
    for (size_t i = 0; i < entry->clash_count; i++)
        fs_report_clash(&entry->access, &entry->clashes[i]);
    if (fs_history_has_forgotten())
        fs_warn_of_forgetting("its oldest accesses, to keep within its memory");
}

// ---- Notes about accesses

typedef struct {
    fs_stamp end;
    uint64_t window; // the operation's
    fs_access_form form;
    uint64_t place; // the window in which the displacement counts
    ptrdiff_t displacement;
    size_t runs;
} access_note;

static void send_start_clock(int rank, const fs_clock *known) {
    fs_clock *sent = fs_clock_in(&clocks_sent, (uint64_t)rank);
    if (fs_clocks_equal(sent, known)) return;
    fs_clock_assign(sent, known);
    fs_note note = {0};
    fs_note_put_clock(&note, known);
    fs_note_queue(rank, FS_NOTE_START_CLOCK, &note);
}

static void take_start_clock(fs_note_reader *reader) {
    fs_clock known = fs_note_take_clock(reader);
    fs_clock_assign(fs_clock_in(&clocks_received, (uint64_t)reader->source), &known);
}

static void send_runs(const fs_timed_access *timed, const fs_checked_target *target,
                      ptrdiff_t displacement, const fs_run *runs, size_t count) {
    const fs_access *access = &timed->access;
    access_note head = {access->end,  access->window, access->form, target->window->win->name,
                        displacement, count};
    fs_note note = {0};
    send_start_clock(target->job_rank, timed->known);
    FS_NOTE_PUT(&note, head);
    fs_note_put_site(&note, target->job_rank, access->site);
    fs_note_put(&note, runs, count * sizeof *runs);
    fs_note_queue(target->job_rank, FS_NOTE_ACCESS, &note);
    fs_notes_need_receipt(target->job_rank);
}

// The origin has checked the range, but a region may have been detached since.
static void add_covered(fs_history_entry *entry, fs_win *win, uintptr_t base, const fs_run *runs,
                        size_t count) {
    for (const fs_run *run = runs; run < runs + count; run++) {
        for (size_t index = 0; index < run->count; index++) {
            fs_span block = block_of(base, run, index);
            if (!fs_win_covers(win, block.low, run->length)) return;
            fs_history_add(entry, block);
        }
    }
}

static void check_no_put(const fs_checked_window *window, const fs_access *access) {
    const fs_site *asserter = window->no_put[access->form.epoch % FS_EPOCH_KINDS];
    if (asserter && fs_access_writes(access) && !access->form.is_at_origin)
        fs_report_false_assertion(access->window, asserter, "MPI_MODE_NOPUT", access->site,
                                  "updates that rank's window in the epoch");
}

static void take_access(fs_note_reader *reader) {
    access_note head = FS_NOTE_TAKE(reader, access_note);
    fs_access access = {head.end, fs_note_take_site(reader), head.window, head.form};
    const fs_run *runs = fs_note_take(reader, head.runs * sizeof *runs);
    const fs_checked_window *window = fs_checked_window_named(head.place);
    uintptr_t base;
    if (!window || !fs_checked_window_resolve(window, head.displacement, &base)) return;
    fs_history_entry entry;
    begin_entry(&entry, &(fs_timed_access){
                            access, fs_clock_in(&clocks_received, (uint64_t)reader->source)});
    if (head.form.kind >= FS_ACCESS_SHARED_LOCK)
        fs_history_add(&entry, fs_span_of(&window->lock, sizeof window->lock));
    else
        add_covered(&entry, window->win, base, runs, head.runs);
    finish_entry(&entry);
    check_no_put(window, &access);
}

// ---- Accesses by a target's displacements

static size_t list_runs(const fs_buffer *buffer, size_t *position, size_t end,
                        fs_run runs[static RUNS_IN_NOTE]) {
    size_t bytes = end - *position;
    size_t count = fs_datatype_runs(buffer->type, *position, &bytes, runs, RUNS_IN_NOTE);
    *position += bytes;
    return count;
}

void fs_record_on_target(const fs_timed_access *timed, const fs_checked_target *target,
                         ptrdiff_t displacement, const fs_buffer *buffer, size_t bytes) {
    fs_run runs[RUNS_IN_NOTE];
    for (size_t position = 0; position < bytes;)
        send_runs(timed, target, displacement, runs, list_runs(buffer, &position, bytes, runs));
}

void fs_record_lock(const fs_timed_access *timed, const fs_checked_target *target) {
    send_runs(timed, target, 0, NULL, 0);
}

void fs_record_burst(const fs_checked_target *target, fs_stamp end) {
    fs_note note = {0};
    FS_NOTE_PUT(&note, end);
    fs_note_queue(target->job_rank, FS_NOTE_BURST, &note);
}

static void open_or_close_burst(fs_note_reader *reader) {
    fs_stamp end = FS_NOTE_TAKE(reader, fs_stamp);
    for (size_t i = 0; i < open_burst_count; i++) {
        if (open_bursts[i] != end) continue;
        open_bursts[i] = open_bursts[--open_burst_count];
        return;
    }
    open_bursts = fs_reallocate(open_bursts, open_burst_count + 1, sizeof end);
    open_bursts[open_burst_count++] = end;
}

// ---- Accesses by this process's addresses

static void send_to_owner(const fs_history_entry *entry, const fs_alias *alias, uintptr_t base,
                          fs_run run) {
    run.offset += (ptrdiff_t)(base - alias->memory.low);
    send_runs(&(fs_timed_access){entry->access, entry->known}, alias->owner, 0, &run, 1);
}

static void add_split(fs_history_entry *entry, fs_span block) {
    for (const fs_alias *alias; block.low < block.high && (alias = fs_alias_in(block));) {
        fs_span part = {FS_MAX(block.low, alias->memory.low),
                        FS_MIN(block.high, alias->memory.high)};
        if (block.low < part.low) fs_history_add(entry, (fs_span){block.low, part.low});
        send_to_owner(entry, alias, part.low, (fs_run){0, fs_span_bytes(part), 1});
        block.low = part.high;
    }
    if (block.low < block.high) fs_history_add(entry, block);
}

static void add_run(fs_history_entry *entry, uintptr_t base, const fs_run *run) {
    fs_span first = block_of(base, run, 0), last = block_of(base, run, run->count - 1);
    fs_span hull = {FS_MIN(first.low, last.low), FS_MAX(first.high, last.high)};
    const fs_alias *alias = fs_alias_in(hull);
    if (alias && fs_span_holds(alias->memory, hull)) {
        send_to_owner(entry, alias, base, *run);
        return;
    }
    for (size_t index = 0; index < run->count; index++) {
        fs_span block = block_of(base, run, index);
        if (entry->access.form.is_at_origin) fs_watch(block);
        alias ? add_split(entry, block) : fs_history_add(entry, block);
    }
}

void fs_record_runs(const fs_timed_access *timed, uintptr_t base, const fs_run *runs,
                    size_t count) {
    fs_history_entry entry;
    begin_entry(&entry, timed);
    for (const fs_run *run = runs; run < runs + count; run++) add_run(&entry, base, run);
    finish_entry(&entry);
}

void fs_record_buffer(const fs_timed_access *timed, const fs_buffer *buffer, size_t bytes) {
    fs_run runs[RUNS_IN_NOTE];
    for (size_t position = 0; position < bytes;)
        fs_record_runs(timed, buffer->base, runs, list_runs(buffer, &position, bytes, runs));
}

// ---- Opening and closing

void fs_records_open(fs_page_filter *filter) {
    if (!watched) watched = filter ? filter : FS_NEW(fs_page_filter);
    fs_history_open(FS_HISTORY_MIB * FS_MIB);
    fs_notes_listen(FS_NOTE_START_CLOCK, take_start_clock);
    fs_notes_listen(FS_NOTE_ACCESS, take_access);
    fs_notes_listen(FS_NOTE_BURST, open_or_close_burst);
}

void fs_records_close(void) {
    fs_history_close();
    open_burst_count = 0;
    fs_map_clear(&clocks_sent, fs_clock_destroy);
    fs_map_clear(&clocks_received, fs_clock_destroy);
}

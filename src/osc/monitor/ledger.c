#include "osc/monitor/ledger.h"

#include "core/hash.h"
#include "osc/window/window.h"

#include <stdio.h>
#include <stdlib.h>

static fs_ledger closed;

static void merge(fs_win_record *sum, const fs_win_record *more) {
    sum->context = FS_MIN(sum->context, more->context);
    sum->ranks = FS_MAX(sum->ranks, more->ranks);
    sum->windows += more->windows;
    sum->memberships += more->memberships;
    sum->has_nic_atomics |= more->has_nic_atomics;
    sum->has_word_mode |= more->has_word_mode;
    sum->asks_for_mapping |= more->asks_for_mapping;
    sum->bytes += more->bytes;
    if (!sum->made_at.object) sum->made_at = more->made_at;
    if (!*sum->place) memcpy(sum->place, more->place, sizeof sum->place);
    if (!*sum->name) memcpy(sum->name, more->name, sizeof sum->name);
    if (!*sum->unmapped_because)
        memcpy(sum->unmapped_because, more->unmapped_because, sizeof sum->unmapped_because);
    if (strcmp(sum->component, more->component) != 0)
        snprintf(sum->component, sizeof sum->component, "several");
    fs_counts_add(&sum->counts, &more->counts);
    for (int pattern = 0; pattern < FS_PATTERNS_OF_USE; pattern++) {
        sum->evidence.costs[pattern].count += more->evidence.costs[pattern].count;
        sum->evidence.costs[pattern].ns += more->evidence.costs[pattern].ns;
    }
}

static uint64_t key_of(const fs_win_record *record) {
    if (!record->is_group) return record->context;
    return fs_hash_text(fs_hash_number(record->site, (uint64_t)record->flavor), record->name);
}

// Returns false if the record is new, and the ledger has `limit` of them already.
static bool try_enter(fs_ledger *ledger, fs_win_record *record, size_t limit) {
    fs_win_record *known = fs_map_find(&ledger->by_key, key_of(record));
    if (known) {
        merge(known, record);
        free(record);
    } else if (ledger->count < limit) {
        fs_map_set(&ledger->by_key, key_of(record), record);
        ledger->records[ledger->count++] = record;
    } else {
        return false;
    }
    return true;
}

void fs_ledger_enter(fs_ledger *ledger, fs_win_record *record) {
    if (!record->is_group && try_enter(ledger, record, FS_LEDGER_SINGLES)) return;
    record->is_group = true;
    if (try_enter(ledger, record, FS_LEDGER_NAMED)) return;
    *record->name = '\0';
    if (!try_enter(ledger, record, FS_LEDGER_CAPACITY)) free(record);
}

// A group's members may all have been entered under other names on their windows' rank 0.
static void spread_places(fs_ledger *ledger) {
    fs_map by_site = {0};
    for (size_t i = 0; i < ledger->count; i++)
        if (*ledger->records[i]->place)
            fs_map_set(&by_site, ledger->records[i]->site, ledger->records[i]);
    for (size_t i = 0; i < ledger->count; i++) {
        fs_win_record *record = ledger->records[i];
        const fs_win_record *placed = fs_map_find(&by_site, record->site);
        if (placed && !*record->place) memcpy(record->place, placed->place, sizeof record->place);
    }
    fs_map_clear(&by_site, NULL);
}

static int compare_contexts(const void *a, const void *b) {
    uint64_t first = (*(fs_win_record *const *)a)->context,
             second = (*(fs_win_record *const *)b)->context;
    return (first > second) - (first < second);
}

// A line that the compiler has inlined or unrolled is several sites. The records are entered again
// in place, since their count can only fall.
void fs_ledger_group_by_line(fs_ledger *ledger) {
    spread_places(ledger);
    size_t count = ledger->count;
    ledger->count = 0;
    fs_map_clear(&ledger->by_key, NULL);
    for (size_t i = 0; i < count; i++) {
        fs_win_record *record = ledger->records[i];
        record->is_group = true;
        if (*record->place) record->site = fs_hash_text(FS_HASH_START, record->place);
        try_enter(ledger, record, FS_LEDGER_CAPACITY);
    }
    qsort(ledger->records, ledger->count, sizeof(fs_win_record *), compare_contexts);
}

void fs_ledger_clear(fs_ledger *ledger) {
    fs_map_clear(&ledger->by_key, free);
    ledger->count = ledger->windows = 0;
}

void fs_win_open_record(fs_win *win) {
    fs_win_record *record = win->record = FS_NEW(fs_win_record);
    record->context = win->name;
    record->site = win->site;
    record->windows = win->rank == 0;
    record->memberships = 1;
    if (win->rank == 0) record->made_at = win->made_at;
    record->flavor = win->flavor;
    record->ranks = win->size;
    record->has_word_mode = win->control->descriptor.word_mode;
    record->has_nic_atomics = win->endpoints.capabilities.has_atomics;
    record->bytes = win->bytes;
    snprintf(record->component, sizeof record->component, "%s",
             win->endpoints.component->base.name);
}

void fs_win_close_record(fs_win *win) {
    fs_win_record *record = win->record;
    if (!record) return;
    win->record = NULL;
    memcpy(record->name, win->user_name, sizeof record->name);
    record->asks_for_mapping =
        fs_win_hint_or_setting(win, FS_MAP_USER_MEMORY_KEY, FS_SETTING_MAP_USER_MEMORY);
    if (win->memory.unmapped_because)
        snprintf(record->unmapped_because, sizeof record->unmapped_because, "%s",
                 win->memory.unmapped_because);
    closed.windows += win->rank == 0;
    fs_ledger_enter(&closed, record);
}

void fs_osc_copy_ledger(fs_ledger *copy) {
    fs_win_for_each(fs_win_close_record);
    copy->windows = closed.windows;
    for (size_t i = 0; i < closed.count; i++) {
        fs_win_record *record = FS_NEW(fs_win_record);
        *record = *closed.records[i];
        if (record->made_at.object)
            memcpy(record->place, fs_source_line_of(record->made_at).place, sizeof record->place);
        record->made_at = (fs_code){0};
        try_enter(copy, record, FS_LEDGER_CAPACITY);
    }
}

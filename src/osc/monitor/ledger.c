#include "osc/monitor/ledger.h"

#include "osc/window/window.h"

#include <stdio.h>
#include <stdlib.h>

static fs_ledger closed;

static void merge(fs_win_record *sum, const fs_win_record *more) {
    sum->has_word_mode |= more->has_word_mode;
    sum->asks_for_mapping |= more->asks_for_mapping;
    sum->bytes += more->bytes;
    if (!*sum->name) memcpy(sum->name, more->name, sizeof sum->name);
    if (!*sum->unmapped_because)
        memcpy(sum->unmapped_because, more->unmapped_because, sizeof sum->unmapped_because);
    fs_counts_add(&sum->counts, &more->counts);
}

void fs_ledger_enter(fs_ledger *ledger, fs_win_record *record) {
    size_t place = ledger->count;
    while (place > 0 && ledger->records[place - 1]->context >= record->context) place--;
    if (place < ledger->count && ledger->records[place]->context == record->context) {
        merge(ledger->records[place], record);
        free(record);
    } else if (place == FS_LEDGER_CAPACITY) {
        free(record);
    } else {
        if (ledger->count == FS_LEDGER_CAPACITY) free(ledger->records[--ledger->count]);
        for (size_t i = ledger->count++; i > place; i--)
            ledger->records[i] = ledger->records[i - 1];
        ledger->records[place] = record;
    }
}

void fs_ledger_clear(fs_ledger *ledger) {
    while (ledger->count > 0) free(ledger->records[--ledger->count]);
    ledger->windows = 0;
}

void fs_win_open_record(fs_win *win) {
    fs_win_record *record = win->record = FS_NEW(fs_win_record);
    record->context = win->name;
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

fs_ledger fs_osc_copy_ledger(void) {
    fs_win_for_each(fs_win_close_record);
    fs_ledger copy = closed;
    for (size_t i = 0; i < copy.count; i++) {
        copy.records[i] = FS_NEW(fs_win_record);
        *copy.records[i] = *closed.records[i];
    }
    return copy;
}

// The info keys of windows. An unknown key, or a value that makes no sense, is ignored.
#include "osc/window/window.h"

#include "affinity/affinity.h"
#include "core/log.h"

#include <stdio.h>
#include <string.h>

#define ALIGNMENT_KEY "mpi_minimum_memory_alignment"

// Each returns the value to report, or NULL if `typed` is not valid.
static const char *as_bool(const char *typed) {
    bool value;
    return !fs_parse_bool(typed, &value) ? NULL : value ? "true" : "false";
}

static const char *as_number(const char *typed) {
    size_t value;
    return fs_parse_number(typed, &value) ? typed : NULL;
}

static const char *as_operations(const char *typed) {
    if (fs_text_matches(typed, "same_op")) return "same_op";
    return fs_text_matches(typed, "same_op_no_op") ? "same_op_no_op" : NULL;
}

static bool parse_orderings(const char *typed, unsigned *out) {
    static const char *const names[] = {"rar", "raw", "war", "waw"}; // in the order of their bits
    *out = 0;
    if (fs_text_matches(typed, "none")) return true;
    char list[MPI_MAX_INFO_VAL], *rest = list;
    snprintf(list, sizeof list, "%s", typed);
    for (const char *word; (word = strsep(&rest, ","));) {
        size_t bit = 0;
        while (bit < FS_LENGTH(names) && !fs_text_matches(word, names[bit])) bit++;
        if (bit == FS_LENGTH(names)) return false;
        *out |= 1U << bit;
    }
    return true;
}

static const char *as_orderings(const char *typed) {
    unsigned orderings;
    return !parse_orderings(typed, &orderings) ? NULL : orderings ? typed : "none";
}

static const char *as_text(const char *typed) { return typed; }

static const struct hint {
    const char *key, *fallback; // no fallback: reported only if given
    const char *(*accept)(const char *typed);
    bool at_creation_only;
} hints[] = {
    {"no_locks", "false", as_bool},
    {"accumulate_ordering", "rar,raw,war,waw", as_orderings},
    {"accumulate_ops", "same_op_no_op", as_operations},
    {"same_size", "false", as_bool},
    {"same_disp_unit", "false", as_bool},
    {"alloc_shared_noncontig", "false", as_bool},
    {"mpi_accumulate_granularity", "0", as_number, true},
    {ALIGNMENT_KEY, NULL, as_number, true},
    {FS_PLACEMENT_KEY, NULL, as_text, true},
    {FS_PLACE_USER_MEMORY_KEY, NULL, as_bool},
    {FS_MAP_USER_MEMORY_KEY, NULL, as_bool},
    {"mpi_assert_memory_alloc_kinds", NULL, as_text, true},
};

static void note_accumulate_hints(fs_win_memory *memory) {
    const char *given = fs_info_get(memory->hints, "accumulate_ordering");
    unsigned orderings = FS_ALL_ORDERINGS;
    if (given) parse_orderings(given, &orderings);
    memory->waived_orderings = FS_ALL_ORDERINGS & ~orderings;
    memory->expects_atomics = fs_info_get(memory->hints, "accumulate_ops");
}

// Only the hints that the user gave are stored, so most windows store none.
void fs_win_set_hints(fs_win *win, const fs_info *info, bool is_creating) {
    for (const struct hint *hint = hints; info && hint < hints + FS_LENGTH(hints); hint++) {
        const char *typed = fs_info_get(info, hint->key);
        if (!typed || (hint->at_creation_only && !is_creating)) continue;
        const char *value = hint->accept(typed);
        if (!win->memory.hints) win->memory.hints = fs_info_create();
        if (value)
            fs_info_set(win->memory.hints, hint->key, value);
        else
            fs_verbose("osc", "info key %s cannot be \"%s\", and is ignored", hint->key, typed);
    }
    if (win->memory.hints) note_accumulate_hints(&win->memory);
}

bool fs_win_hint_enabled(const fs_win *win, const char *key) {
    const char *value = fs_info_get(win->memory.hints, key);
    return value && strcmp(value, "true") == 0;
}

bool fs_win_hint_or_setting(const fs_win *win, const char *key, fs_setting_id setting) {
    return fs_info_get(win->memory.hints, key) ? fs_win_hint_enabled(win, key)
                                               : fs_setting_enabled(setting);
}

size_t fs_win_hint_number(const fs_win *win, const char *key) {
    const char *value = fs_info_get(win->memory.hints, key);
    size_t number = 0;
    if (value) fs_parse_number(value, &number);
    return number;
}

fs_info *fs_win_hints(const fs_win *win) {
    fs_info *info = fs_info_create();
    for (const struct hint *hint = hints; hint < hints + FS_LENGTH(hints); hint++) {
        const char *given = fs_info_get(win->memory.hints, hint->key);
        if (given || hint->fallback) fs_info_set(info, hint->key, given ? given : hint->fallback);
    }
    fs_info_set(info, "mpi_memory_alloc_kinds", "mpi,system");
    fs_info_set(info, "farside_osc", win->endpoints.component->base.name);
    fs_info_set(info, "farside_accumulate_mode",
                win->control->descriptor.word_mode ? "word" : "lock");
    fs_info_set(info, "farside_memory_mapped", win->memory.unmapped_because ? "false" : "true");
    if (win->memory.unmapped_because)
        fs_info_set(info, "farside_memory_unmapped_because", win->memory.unmapped_because);
    return info;
}

// Unlike a hint, an alignment that cannot be honoured must not pass in silence.
int fs_hint_alignment(const fs_info *info, size_t *out) {
    const char *typed = fs_info_get(info, ALIGNMENT_KEY);
    size_t alignment = 1;
    if (typed && (!fs_parse_number(typed, &alignment) || __builtin_popcountl(alignment) > 1))
        return fs_error(MPI_ERR_INFO_VALUE, ALIGNMENT_KEY " is \"%s\", which is not a power of two",
                        typed);
    *out = FS_MAX(alignment, 1);
    return MPI_SUCCESS;
}

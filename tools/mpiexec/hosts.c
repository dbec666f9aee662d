#include "hosts.h"

#include "core/settings.h"
#include "lines.h"
#include "usage.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// A name goes on to ssh's command line, where it must not pass for an option or for shell syntax.
static bool is_host_name(const char *name) {
    if (!isalnum((unsigned char)*name)) return false;
    for (const char *next = name; *next; next++)
        if (!isalnum((unsigned char)*next) && !strchr("-._@", *next)) return false;
    return true;
}

bool hosts_add(host_list *hosts, const char *name, int slots) {
    if (!is_host_name(name)) return false;
    hosts->entries = fs_reallocate(hosts->entries, hosts->count + 1, sizeof *hosts->entries);
    hosts->entries[hosts->count++] = (host){fs_duplicate(name), slots};
    return true;
}

void hosts_clear(host_list *hosts) {
    for (size_t i = 0; i < hosts->count; i++) free(hosts->entries[i].name);
    free(hosts->entries);
    *hosts = (host_list){0};
}

static int slot_count(const char *text) {
    size_t slots;
    if (!text || !fs_parse_number(text, &slots) || slots < 1 || slots > RANKS_MAX)
        usage_error("slots must be from 1 to %d, not \"%s\"", RANKS_MAX, text ? text : "");
    return (int)slots;
}

static void take_entry(host_list *hosts, char *text) {
    static const char separators[] = " \t\r\n:=";
    char *rest, *name = strtok_r(text, separators, &rest);
    if (!name) return;
    if (!hosts_add(hosts, name, 1)) usage_error("\"%s\" is not a host name", name);
    host *entry = &hosts->entries[hosts->count - 1];
    for (char *word; (word = strtok_r(NULL, separators, &rest));) {
        if (fs_text_matches(word, "slots"))
            entry->slots = slot_count(strtok_r(NULL, separators, &rest));
        else if (fs_text_matches(word, "max_slots") || fs_text_matches(word, "max-slots"))
            slot_count(strtok_r(NULL, separators, &rest)); // checked, but it sets no limit
        else
            entry->slots = slot_count(word);
    }
}

void hosts_take_list(host_list *hosts, char *list) {
    size_t before = hosts->count;
    for (char *entry; (entry = strsep(&list, ","));) take_entry(hosts, entry);
    if (hosts->count == before) usage_error("-hosts names no host");
}

static void take_line(char *line, void *hosts) { take_entry(hosts, strsep(&line, "#")); }

void hosts_take_file(host_list *hosts, const char *path) {
    size_t before = hosts->count;
    lines_read(path, "host file", take_line, hosts);
    if (hosts->count == before) usage_error("the host file %s names no host", path);
}

// Leaves one entry for each host, with all of its slots.
static void merge_repeats(host_list *hosts) {
    host_list merged = {0};
    for (const host *each = hosts->entries; each < hosts->entries + hosts->count; each++) {
        size_t known = merged.count;
        while (known > 0 && !fs_text_matches(merged.entries[known - 1].name, each->name)) known--;
        if (known > 0)
            merged.entries[known - 1].slots += each->slots;
        else
            hosts_add(&merged, each->name, each->slots);
    }
    hosts_clear(hosts);
    *hosts = merged;
}

void hosts_set_slots(host_list *hosts, int slots) {
    merge_repeats(hosts);
    for (size_t i = 0; i < hosts->count; i++) hosts->entries[i].slots = slots;
}

// Whether every host has a slot for each of its turns.
static bool lasts_all_rounds(const host_list *hosts, size_t ranks) {
    for (size_t i = 0; i < hosts->count; i++)
        if (i + (size_t)hosts->entries[i].slots * hosts->count < ranks) return false;
    return true;
}

void hosts_interleave(host_list *hosts, int ranks) {
    merge_repeats(hosts);
    host_list dealt = {0};
    size_t wanted = (size_t)FS_MIN(hosts_slots(hosts), ranks);
    // Launchers go round the list by themselves, and Hydra starts a proxy for each entry.
    if (lasts_all_rounds(hosts, wanted)) wanted = FS_MIN(wanted, hosts->count);
    for (int round = 0; dealt.count < wanted; round++)
        for (size_t i = 0; i < hosts->count && dealt.count < wanted; i++)
            if (hosts->entries[i].slots > round) hosts_add(&dealt, hosts->entries[i].name, 1);
    hosts_clear(hosts);
    *hosts = dealt;
}

int64_t hosts_slots(const host_list *hosts) {
    int64_t slots = 0;
    for (size_t i = 0; i < hosts->count; i++) slots += hosts->entries[i].slots;
    return slots;
}

bool hosts_are_all_here(const host_list *hosts) {
    char here[HOST_NAME_MAX + 1] = "";
    gethostname(here, sizeof here - 1);
    for (size_t i = 0; i < hosts->count; i++) {
        const char *name = hosts->entries[i].name;
        if (!fs_text_matches(name, here) && !fs_text_matches(name, "localhost") &&
            !fs_text_matches(name, "127.0.0.1"))
            return false;
    }
    return true;
}

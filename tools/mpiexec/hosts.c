#include "hosts.h"

#include "core/settings.h"
#include "options.h"

#include <ctype.h>
#include <err.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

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

static int slot_count(const char *text, const char *where) {
    size_t slots;
    if (!text || !fs_parse_number(text, &slots) || slots < 1 || slots > RANKS_MAX)
        errx(EXIT_USAGE, "%s: slots must be from 1 to %d, not \"%s\"", where, RANKS_MAX,
             text ? text : "");
    return (int)slots;
}

static void take_entry(host_list *hosts, char *text, const char *where) {
    static const char separators[] = " \t\r\n:=";
    char *rest, *name = strtok_r(text, separators, &rest);
    if (!name) return;
    if (!hosts_add(hosts, name, 1)) errx(EXIT_USAGE, "%s: \"%s\" is not a host name", where, name);
    host *entry = &hosts->entries[hosts->count - 1];
    for (char *word; (word = strtok_r(NULL, separators, &rest));) {
        if (fs_text_matches(word, "slots"))
            entry->slots = slot_count(strtok_r(NULL, separators, &rest), where);
        else if (fs_text_matches(word, "max_slots") || fs_text_matches(word, "max-slots"))
            slot_count(strtok_r(NULL, separators, &rest),
                       where); // we never refuse to oversubscribe
        else
            entry->slots = slot_count(word, where);
    }
}

void hosts_take_list(host_list *hosts, char *list) {
    size_t before = hosts->count;
    for (char *entry; (entry = strsep(&list, ","));) take_entry(hosts, entry, "-hosts");
    if (hosts->count == before) errx(EXIT_USAGE, "-hosts names no host");
}

void hosts_take_file(host_list *hosts, const char *path) {
    FILE *file = fopen(path, "re");
    if (!file) err(EXIT_USAGE, "cannot open the host file %s", path);
    size_t before = hosts->count, capacity = 0;
    char *line = NULL, where[PATH_MAX + 32];
    for (size_t number = 1; getline(&line, &capacity, file) >= 0; number++) {
        size_t mark = strlen(BYTE_ORDER_MARK);
        line[strcspn(line, "#")] = '\0';
        snprintf(where, sizeof where, "%s, line %zu", path, number);
        take_entry(hosts, line + (strncmp(line, BYTE_ORDER_MARK, mark) == 0 ? mark : 0), where);
    }
    if (ferror(file)) err(EXIT_USAGE, "cannot read the host file %s", path);
    if (hosts->count == before) errx(EXIT_USAGE, "the host file %s names no host", path);
    free(line);
    fclose(file);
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

#include "policy.h"

#include "core/settings.h"
#include "usage.h"

#include <stdlib.h>

#define PARTS "hwthread, core, l1cache, l2cache, l3cache, numa, socket"

static const struct {
    const char *name;
    fs_level level;
} part_names[] = {
    {"hwthread", FS_LEVEL_THREAD}, {"thread", FS_LEVEL_THREAD}, {"core", FS_LEVEL_CORE},
    {"l1cache", FS_LEVEL_L1},      {"l2cache", FS_LEVEL_L2},    {"l3cache", FS_LEVEL_L3},
    {"numa", FS_LEVEL_NUMA},       {"die", FS_LEVEL_DIE},       {"socket", FS_LEVEL_PACKAGE},
    {"package", FS_LEVEL_PACKAGE}, {"board", WHOLE_HOST},       {"machine", WHOLE_HOST},
};

static bool is_part(const char *name, fs_level *out) {
    for (size_t i = 0; i < FS_LENGTH(part_names); i++) {
        if (!fs_text_matches(name, part_names[i].name)) continue;
        *out = part_names[i].level;
        return true;
    }
    return false;
}

// "" once there is nothing more.
static char *next_field(char **rest, const char *separators) {
    static char nothing[1];
    return *rest ? strsep(rest, separators) : nothing;
}

// What follows NAME= in a field, or NULL.
static char *value_of(char *field, const char *name) {
    char *equals = strchr(field, '=');
    if (!equals) return NULL;
    *equals = '\0';
    bool is_named = fs_text_matches(field, name);
    *equals = '=';
    return is_named ? equals + 1 : NULL;
}

// ---- Lists of CPUs

// N, or N-M.
static void read_range(char *range, int *first, int *last) {
    *first = usage_number("a list of CPUs", strsep(&range, "-"), 0, CPU_SETSIZE - 1);
    *last =
        range ? usage_number("the end of a range of CPUs", range, *first, CPU_SETSIZE - 1) : *first;
}

static cpu_set_t *add_entry(cpu_list *list) {
    list->entries = fs_reallocate(list->entries, list->count + 1, sizeof *list->entries);
    CPU_ZERO(&list->entries[list->count]);
    return &list->entries[list->count++];
}

// As in 0-3,8. Each CPU is an entry.
static void read_cpus(cpu_list *list, char *text) {
    list->count = 0;
    for (char *range; (range = strsep(&text, ","));) {
        int cpu, last;
        for (read_range(range, &cpu, &last); cpu <= last; cpu++) {
            cpu_set_t *entry = add_entry(list);
            CPU_SET((size_t)cpu, entry);
        }
    }
}

// As in 0+2,4-7, which is two entries.
static void read_cpu_groups(cpu_list *list, char *text) {
    list->count = 0;
    for (char *group; (group = strsep(&text, ","));) {
        cpu_set_t *entry = add_entry(list);
        for (char *range; (range = strsep(&group, "+"));) {
            int cpu, last;
            for (read_range(range, &cpu, &last); cpu <= last; cpu++) CPU_SET((size_t)cpu, entry);
        }
    }
}

void policy_cpu_set(placement_policy *policy, const char *value) {
    char *text = fs_duplicate(value);
    read_cpus(&policy->listed, text);
    free(text);
}

// ---- --map-by

static void take_mapping_modifier(placement_policy *policy, char *word) {
    const char *cores = value_of(word, "pe");
    if (cores)
        policy->width = usage_number("PE=", cores, 1, CPU_SETSIZE);
    else if (fs_text_matches(word, "oversubscribe") || fs_text_matches(word, "nooversubscribe"))
        policy->forbids_oversubscription = fs_text_matches(word, "nooversubscribe");
    else if (fs_text_matches(word, "hwtcpus") || fs_text_matches(word, "corecpus"))
        policy->threads_are_units = fs_text_matches(word, "hwtcpus");
    else if (fs_text_matches(word, "span"))
        policy->alternates_hosts = true;
    else if (fs_text_matches(word, "ordered"))
        policy->binding = BIND_TO_LIST;
    else if (fs_text_matches(word, "display"))
        policy->is_reported = true;
    else if (!fs_text_matches(word, ""))
        usage_error("--map-by takes PE=N, PE-LIST=CPUS, ORDERED, SPAN, HWTCPUS, CORECPUS, "
                    "OVERSUBSCRIBE or NOOVERSUBSCRIBE after a colon, not \"%s\"",
                    word);
}

static void take_stride(placement_policy *policy, const char *count) {
    int stride = usage_number("--map-by PART:N", count, 1, CPU_SETSIZE);
    if (stride == 1) return;
    if (!policy->is_mapped ||
        (policy->map_level != FS_LEVEL_CORE && policy->map_level != FS_LEVEL_THREAD))
        usage_error("--map-by takes a count only after core or hwthread");
    policy->stride = stride;
}

static void take_mapping_field(placement_policy *policy, char *field) {
    char *cpus = value_of(field, "pe-list");
    if (cpus)
        read_cpus(&policy->listed, cpus);
    else if (fs_parse_number(field, &(size_t){0}))
        take_stride(policy, field);
    else
        for (char *word; (word = strsep(&field, ","));) take_mapping_modifier(policy, word);
}

// N:PART, after "ppr:".
static void take_ranks_per_part(placement_policy *policy, char **rest) {
    int ranks = usage_number("ppr:", next_field(rest, ":"), 1, RANKS_MAX);
    const char *part = next_field(rest, ":,");
    fs_level level = WHOLE_HOST;
    if (!fs_text_matches(part, "node") && !is_part(part, &level))
        usage_error("ppr:N: takes " PARTS " or node, not \"%s\"", part);
    policy->is_mapped = true;
    policy->map_level = level;
    *(level == WHOLE_HOST ? &policy->ranks_per_host : &policy->ranks_per_part) = ranks;
}

void policy_map_by(placement_policy *policy, const char *value) {
    char *text = fs_duplicate(value), *rest = text, *first = next_field(&rest, ":");
    bool is_node = fs_text_matches(first, "node");
    if (fs_text_matches(first, "ppr")) {
        take_ranks_per_part(policy, &rest);
    } else if (is_part(first, &policy->map_level)) {
        policy->is_mapped = true;
    } else if (is_node || fs_text_matches(first, "slot") || fs_text_matches(first, "seq")) {
        policy->is_mapped = true;
        policy->map_level = WHOLE_HOST;
        policy->alternates_hosts = is_node;
    } else if (strchr(first, '=') || (rest && fs_text_matches(first, ""))) {
        take_mapping_field(policy, first);
    } else {
        usage_error("--map-by takes " PARTS ", slot, node or ppr:N:PART, not \"%s\"", first);
    }
    while (rest) take_mapping_field(policy, next_field(&rest, ":"));
    free(text);
}

// ---- --bind-to

// Ranks may always share CPUs, and always run where the system forbids binding.
static void take_binding_modifier(placement_policy *policy, const char *word) {
    bool has_part = policy->binding == BIND_TO_PART && policy->bind_level != WHOLE_HOST;
    if (has_part && fs_parse_number(word, &(size_t){0})) {
        int width = usage_number("--bind-to PART:N", word, 1, CPU_SETSIZE);
        policy->width_is_in_parts = width > 1;
        policy->width = width > 1 ? width : 0;
    } else if (fs_text_matches(word, "ordered")) {
        policy->binding = BIND_TO_LIST;
    } else if (fs_text_matches(word, "report")) {
        policy->is_reported = true;
    } else if (fs_text_matches(word, "no-overload")) {
        policy->forbids_oversubscription = true;
    } else if (!fs_text_matches(word, "overload-allowed") && !fs_text_matches(word, "overload") &&
               !fs_text_matches(word, "if-supported")) {
        usage_error("--bind-to takes a count, ORDERED, OVERLOAD-ALLOWED, NO-OVERLOAD or "
                    "IF-SUPPORTED after a colon, not \"%s\"",
                    word);
    }
}

void policy_bind_to(placement_policy *policy, const char *value) {
    char *text = fs_duplicate(value), *rest = text, *first = next_field(&rest, ":");
    if (is_part(fs_text_matches(first, "rr") ? "hwthread" : first, &policy->bind_level)) {
        policy->binding = BIND_TO_PART;
    } else if (fs_text_matches(first, "none")) {
        policy->binding = BIND_TO_NONE;
    } else if (fs_text_matches(first, "user")) {
        policy->binding = BIND_TO_LIST;
        read_cpu_groups(&policy->listed, next_field(&rest, ":"));
    } else if (!fs_text_matches(first, "cpu-list")) {
        usage_error("--bind-to takes " PARTS ", user:CPUS or none, not \"%s\"", first);
    }
    while (rest) take_binding_modifier(policy, next_field(&rest, ":,"));
    free(text);
}

// ---- --rank-by

void policy_rank_by(placement_policy *policy, const char *value) {
    char *text = fs_duplicate(value), *rest = text, *first = next_field(&rest, ":");
    fs_level level = FS_LEVEL_CORE;
    if (fs_text_matches(first, "node"))
        policy->alternates_hosts = true;
    else if (fs_text_matches(first, "span"))
        policy->numbering = NUMBER_IN_TURN;
    else if (fs_text_matches(first, "slot") || fs_text_matches(first, "fill") ||
             is_part(first, &level))
        policy->numbering =
            level < FS_LEVEL_CORE && !fs_text_matches(next_field(&rest, ":"), "fill")
                ? NUMBER_IN_TURN
                : NUMBER_PART_BY_PART;
    else
        usage_error("--rank-by takes " PARTS ", slot, node, fill or span, not \"%s\"", first);
    free(text);
}

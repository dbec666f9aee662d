#include "findings.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_RANGES = 8, MOST_HOSTS = 4 };

void findings_add(finding_list *list, severity level, const char *topic, const number_set *nodes,
                  const char *remedy, const char *format, ...) {
    list->items = fs_reallocate(list->items, (size_t)list->count + 1, sizeof *list->items);
    finding *added = &list->items[list->count++];
    *added = (finding){level, topic, remedy};
    for (int i = 0; nodes && i < nodes->count; i++) set_add(&added->nodes, nodes->numbers[i]);
    char *sentence = added->sentence.chars;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sentence, sizeof added->sentence.chars, format, arguments);
    va_end(arguments);
    *sentence = (char)toupper((unsigned char)*sentence);
    fs_text_add(&added->sentence, "", ".");
}

int findings_count(const finding_list *list, severity level) {
    int count = 0;
    for (int i = 0; i < list->count; i++) count += list->items[i].severity == level;
    return count;
}

void findings_free(finding_list *list) {
    for (int i = 0; i < list->count; i++) set_free(&list->items[i].nodes);
    free(list->items);
    *list = (finding_list){0};
}

fs_text name_node(const job_facts *job, int node) {
    return name_nodes(job, &(number_set){&node, 1});
}

fs_text name_nodes(const job_facts *job, const number_set *nodes) {
    grouping hosts = {0};
    for (int i = 0; i < nodes->count && hosts.count <= MOST_HOSTS; i++)
        grouping_add(&hosts, job->nodes[nodes->numbers[i]].host, i);
    fs_text host_names = {0}, name = {0};
    for (int i = 0; i < hosts.count; i++)
        fs_text_add(&host_names, ", ", "%s", i < MOST_HOSTS ? hosts.groups[i].key : "...");
    grouping_free(&hosts);
    fs_text_add(&name, "", "%s %s (%s)", nodes->count == 1 ? "node" : "nodes",
                set_format(nodes, MOST_RANGES).chars, host_names.chars);
    return name;
}

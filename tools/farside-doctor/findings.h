// What the doctor has to say, and the words that its sentences share.
#ifndef DOCTOR_FINDINGS_H
#define DOCTOR_FINDINGS_H

#include "facts.h"
#include "groups.h"

// A finding is something wrong, and makes the exit status 1. A note is only worth knowing.
typedef enum { NOTE, FINDING } severity;

typedef struct {
    severity severity;
    const char *topic; // a fixed word, for programs
    const char *remedy;
    number_set nodes;
    fs_text sentence;
} finding;

// A zeroed one is empty.
typedef struct {
    finding *items;
    int count;
} finding_list;

// Copies `nodes`, which may be NULL. Capitalises the sentence, and gives it its full stop.
void findings_add(finding_list *list, severity level, const char *topic, const number_set *nodes,
                  const char *remedy, const char *format, ...) FS_PRINTF(6);
int findings_count(const finding_list *list, severity level);
void findings_free(finding_list *list);

// "node 3 (c3)" or "nodes 0-2 (c0, c1, c2)". Nodes may share a host, so both are needed.
fs_text name_node(const job_facts *job, int node);
fs_text name_nodes(const job_facts *job, const number_set *nodes);

#endif

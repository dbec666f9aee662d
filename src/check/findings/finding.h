// Findings and warnings. Each is written where it is found, and printed by rank 0 unless another
// has named the same lines. Engine lock.
#ifndef FS_CHECK_FINDINGS_FINDING_H
#define FS_CHECK_FINDINGS_FINDING_H

#include "check/site.h"
#include "core/source_line.h"

#include <stdio.h>

enum { FS_FINDING_EXIT_STATUS = 66 };

typedef enum { FS_FINDING, FS_WARNING } fs_severity;

static inline const char *fs_severity_name(fs_severity severity) {
    return severity == FS_WARNING ? "warning" : "race";
}

// A finding while it is being written. Its first line is its headline.
typedef struct {
    FILE *text;
    // The rest is private.
    fs_severity severity;
    uint64_t key;
    char *bytes;
    size_t length;
} fs_draft;

// Begins one about two sites, which may be the same. Returns false if those have been named
// together already, or if either is suppressed.
bool fs_draft_begin(fs_draft *draft, fs_severity severity, const fs_site *one,
                    const fs_site *other);
// For one that names no pair of sites.
void fs_draft_begin_unique(fs_draft *draft, fs_severity severity);
// Adds the lines that say who did `what` at the site, and who called that code.
void fs_draft_add_site(fs_draft *draft, const fs_site *site, const char *what);
void fs_draft_finish(fs_draft *draft);

fs_source_line fs_site_line(const fs_site *site);

// Says, once in the job for each static `what`, that the checker has reached a bound.
void fs_warn_of_forgetting(const char *what);

// Waits until the findings about all of this rank's accesses have been printed, or until the time
// of fs_now_ns.
void fs_findings_await(uint64_t deadline_ns);

// ---- On rank 0

typedef struct {
    fs_severity severity;
    int rank; // that found it
    char *text;
} fs_finding;

// All that have been printed.
const fs_finding *fs_findings(size_t *count);

void fs_findings_open(void);
// Prints how many there were.
void fs_findings_close(void);

#endif

// The job's counts in one place, and what the report's files ask of each other.
#ifndef FS_REPORT_SUMMARY_H
#define FS_REPORT_SUMMARY_H

#include "core/text.h"
#include "fabric/registry.h"
#include "osc/monitor/ledger.h"

#include <stdio.h>

// The rows and columns of the heat map. Each is `width` consecutive ranks, or nodes.
typedef struct {
    bool by_node;
    int members; // ranks or nodes
    int width, rows;
} fs_axis;

// Its size depends on the axis and the ledger's capacity, not on the job.
typedef struct {
    fs_axis axis;
    fs_traffic *cells; // [origin's row * rows + target's row]
    fs_counts totals;
    fs_ledger ledger;
    uint64_t elapsed_ns; // on this rank
    fs_cache_counts cache;
} fs_summary;

// ---- summary.c
// This rank's part.
fs_summary *fs_summary_create(int most_rows, uint64_t elapsed_ns);
// Collective: rank 0's becomes the job's.
int fs_summary_gather(fs_summary *summary);
void fs_summary_destroy(fs_summary *summary);

// ---- advice.c
typedef struct {
    fs_text text;
    uint64_t at_stake_ns; // for each of the window's ranks, on average
} fs_advice;

// Returns whether the rule has anything to say about the window.
bool fs_advise(size_t rule, const fs_summary *summary, const fs_win_record *window, fs_advice *out);
// The rule's name, or NULL after the last.
const char *fs_advice_topic(size_t rule);

// ---- page.c and json.c
void fs_report_write_page(FILE *file, const fs_summary *summary);
void fs_report_write_json(FILE *file, const fs_summary *summary);

// ---- words.c
typedef struct {
    char chars[32];
} fs_figure;

// None depends on the program's locale.
fs_figure fs_figure_count(uint64_t count);
fs_figure fs_figure_bytes(uint64_t bytes);
fs_figure fs_figure_time(uint64_t ns);
const char *fs_flavor_call(int flavor);
// Writes any bytes as valid UTF-8. Control characters, and those in `special`, are written as their
// number between `before` and `after`, in four hexadecimal digits.
void fs_write_escaped(FILE *file, const char *text, const char *special, const char *before,
                      const char *after);

#endif

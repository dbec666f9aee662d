#include "report.h"

#include "../common/job.h"
#include "options.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

typedef enum {
    TEST,
    OPERATION,
    WINDOW,
    SYNC,
    COMPONENT,
    BYTES, // numbers from here on
    MEDIAN,
    P99,
    BANDWIDTH,
    RATE,
    SAMPLES, // the table leaves these two out
    BATCH,
    BY_NIC, // only with --paths
    BY_TARGET,
    CACHE_HITS,
    COLUMNS
} column;

static const struct {
    const char *key, *heading;
    int width; // negative for text, which is aligned to the left
} columns[COLUMNS] = {
    [TEST] = {"test", "test", -13},
    [OPERATION] = {"operation", "operation", -16},
    [WINDOW] = {"window", "window", -9},
    [SYNC] = {"sync", "sync", -8},
    [COMPONENT] = {"component", "component", -9},
    [BYTES] = {"bytes", "bytes", 8},
    [MEDIAN] = {"median_us", "median us", 9},
    [P99] = {"p99_us", "p99 us", 9},
    [BANDWIDTH] = {"mb_per_s", "MB/s", 8},
    [RATE] = {"mops_per_s", "Mop/s", 9},
    [SAMPLES] = {"samples"},
    [BATCH] = {"batch"},
    [BY_NIC] = {"nic_percent", "NIC %", 6},
    [BY_TARGET] = {"target_percent", "target %", 8},
    [CACHE_HITS] = {"cache_hit_percent", "hits %", 6},
};

// An empty cell has no value.
typedef struct {
    char cells[COLUMNS][32];
} row;

static int rows_printed;

static column column_count(void) { return options.shows_paths ? COLUMNS : BY_NIC; }

// ---- Cells

static void set_text(row *r, column c, const char *text) {
    snprintf(r->cells[c], sizeof r->cells[c], "%s", text);
}

static void set_count(row *r, column c, size_t count) {
    snprintf(r->cells[c], sizeof r->cells[c], "%zu", count);
}

// Three significant digits or more, and no exponent.
static void set_figure(row *r, column c, double value) {
    int decimals = value > 0 ? (int)fmax(0, 2 - floor(log10(value))) : 0;
    snprintf(r->cells[c], sizeof r->cells[c], "%.*f", decimals, value);
}

static void set_share(row *r, column c, double part, double rest) {
    if (part + rest > 0)
        snprintf(r->cells[c], sizeof r->cells[c], "%.0f", 100 * part / (part + rest));
}

static row row_of(const bench_trial *t) {
    row r = {0};
    set_text(&r, TEST, t->test->label.name);
    if (t->operation != NO_OPERATION) set_text(&r, OPERATION, operations[t->operation].name);
    set_text(&r, WINDOW, flavors[t->flavor].name);
    if (t->sync != NO_SYNC) set_text(&r, SYNC, sync_modes[t->sync].name);
    set_count(&r, BYTES, t->bytes);
    return r;
}

const char *trial_title(const bench_trial *trial) {
    static char title[sizeof(row)];
    row r = row_of(trial);
    char *end = title;
    for (column c = 0; c < COLUMNS; c++)
        if (*r.cells[c]) end = stpcpy(stpcpy(end, c ? " " : ""), r.cells[c]);
    return title;
}

// ---- Formats

static void print_table_row(const row *r) {
    for (column c = 0; c < column_count(); c++)
        if (columns[c].heading)
            printf("%s%*s", c ? " " : "", columns[c].width, *r->cells[c] ? r->cells[c] : "-");
    putchar('\n');
}

static void print_csv_row(const row *r) {
    for (column c = 0; c < column_count(); c++) printf("%s%s", c ? "," : "", r->cells[c]);
    putchar('\n');
}

// The comma leads, because launchers pass on only whole lines.
static void print_json_row(const row *r) {
    printf(" %c{", rows_printed ? ',' : ' ');
    for (column c = 0; c < column_count(); c++) {
        const char *cell = r->cells[c], *quote = *cell && c < BYTES ? "\"" : "";
        printf("%s\"%s\": %s%s%s", c ? ", " : "", columns[c].key, quote, *cell ? cell : "null",
               quote);
    }
    puts("}");
}

static void (*const print_row[FORMATS])(const row *) = {
    [TABLE] = print_table_row, [CSV] = print_csv_row, [JSON] = print_json_row};

// The first line of its description, with nothing that JSON would have to escape.
static const char *library_name(void) {
    static char name[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    MPI_Get_library_version(name, &length);
    name[strcspn(name, "\n")] = 0;
    for (char *c = name; *c; c++)
        if (!isprint((unsigned char)*c) || *c == '"' || *c == '\\') *c = ' ';
    return name;
}

void report_start(void) {
    if (rank != 0) return;
    const char *level = job_allows_threads() ? "multiple" : "single";
    if (options.format == JSON) {
        printf("{\"library\": \"%s\", \"ranks\": %d, \"thread_level\": \"%s\", \"results\": [\n",
               library_name(), ranks, level);
    } else {
        bool is_table = options.format == TABLE;
        if (is_table) printf("%s; %d ranks, thread level %s\n", library_name(), ranks, level);
        row headings = {0};
        for (column c = 0; c < COLUMNS; c++)
            set_text(&headings, c,
                     is_table && columns[c].heading ? columns[c].heading : columns[c].key);
        print_row[options.format](&headings);
    }
    fflush(stdout);
}

void report_row(const bench_trial *trial, const bench_result *result) {
    if (rank != 0) return;
    const bench_timing *t = &result->timing;
    row r = row_of(trial);
    set_text(&r, COMPONENT, result->component);
    set_figure(&r, MEDIAN, t->median * 1e6);
    set_figure(&r, P99, t->p99 * 1e6);
    if (trial->operation != NO_OPERATION)
        set_figure(&r, BANDWIDTH, t->rate * (double)trial->bytes / 1e6);
    set_figure(&r, RATE, t->rate / 1e6);
    set_count(&r, SAMPLES, (size_t)t->samples);
    set_count(&r, BATCH, (size_t)t->batch);
    set_share(&r, BY_NIC, t->paths.by_nic, t->paths.by_target);
    set_share(&r, BY_TARGET, t->paths.by_target, t->paths.by_nic);
    set_share(&r, CACHE_HITS, t->paths.cache_hits, t->paths.cache_misses);
    print_row[options.format](&r);
    rows_printed++;
    fflush(stdout);
}

void report_finish(void) {
    if (rank == 0 && options.format == JSON) puts("]}");
}

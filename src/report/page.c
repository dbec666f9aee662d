// The report as one page. It has no script and loads nothing, and its policy forbids both.
#include "report/summary.h"

#include "boot/boot.h"
#include "check/findings/finding.h"

#include <errno.h>
#include <stdlib.h>

static const char head[] =
    "<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n"
    "<meta name=viewport content='width=device-width,initial-scale=1'>\n"
    "<meta http-equiv=Content-Security-Policy "
    "content=\"default-src 'none';style-src 'unsafe-inline'\">\n"
    "<style>\n"
    ":root{color-scheme:light dark;--ink:37,99,200;--rule:#8884}\n"
    "body{font:15px/1.45 system-ui,sans-serif;max-width:68rem;margin:2rem auto;padding:0 1rem}\n"
    "h1{font-size:1.6rem;margin:0;overflow-wrap:anywhere}h2{font-size:1.15rem;margin:2rem 0 "
    ".3rem}\n"
    "p{margin:.3rem 0 .7rem}small,.note{opacity:.72}\n"
    ".row{display:flex;flex-wrap:wrap;gap:1rem 3rem;align-items:start;overflow-x:auto}\n"
    "table{border-collapse:collapse;font-variant-numeric:tabular-nums}\n"
    "caption{text-align:left;font-weight:600;white-space:nowrap}\n"
    "th,td{padding:.2rem .6rem;text-align:left;vertical-align:top;"
    "border-bottom:1px solid var(--rule)}\n"
    ".n{text-align:right;white-space:nowrap}bdi{overflow-wrap:anywhere}\n"
    ".bar{width:9rem;vertical-align:middle}.bar div{height:.8rem;background:rgb(var(--ink))}\n"
    ".map th{font-size:11px;line-height:0;font-weight:400;padding:0 .4rem 0 0;border:0;"
    "text-align:right;vertical-align:middle;white-space:nowrap}\n"
    ".map thead th{height:1.4rem;max-width:0;padding:0;text-align:left}\n"
    ".map td{min-width:var(--cell);height:var(--cell);padding:0;border:1px solid #8882;"
    "box-sizing:border-box;background:rgba(var(--ink),var(--heat,0))}\n"
    ".advice{border-left:4px solid #e8a013;background:#e8a01318;padding:.5rem .8rem}\n"
    "pre{white-space:pre-wrap;font-size:13px}.race{border-color:#d33;background:#dd333318}\n"
    "</style>\n";

static void write_text(FILE *file, const char *text) {
    fputs("<bdi>", file);
    fs_write_escaped(file, text, "<>&\"'", "&#x", ";");
    fputs("</bdi>", file);
}

static int percent(uint64_t part, uint64_t whole) {
    return part == 0 ? 0 : FS_MAX(1, (int)(100 * (double)part / (double)whole));
}

static void write_bar(FILE *file, uint64_t value, uint64_t largest) {
    fprintf(file, "<td class=bar><div style='width:%d%%'></div>\n", percent(value, largest));
}

static void write_window_name(FILE *file, const fs_ledger *ledger, size_t index) {
    const fs_win_record *window = ledger->records[index];
    write_text(file, *window->name ? window->name : window->place);
}

static void write_findings(FILE *file) {
    size_t count;
    const fs_finding *findings = fs_findings(&count);
    if (count > 0) fputs("<h2>Findings of the checker</h2>\n", file);
    for (const fs_finding *each = findings; each < findings + count; each++) {
        const char *kind = fs_severity_name(each->severity);
        fprintf(file, "<pre class='advice %s'><b>%s:</b> ", kind, kind);
        char *lines = fs_duplicate(each->text), *rest = lines;
        for (const char *line; (line = strsep(&rest, "\n")) && *line; fputc('\n', file))
            write_text(file, line);
        free(lines);
        fputs("</pre>\n", file);
    }
}

static void write_advice(FILE *file, const fs_summary *summary) {
    const fs_ledger *ledger = &summary->ledger;
    bool has_any = false;
    fs_advice advice;
    fputs("<h2>Advice</h2>\n", file);
    for (size_t i = 0; i < ledger->count; i++) {
        for (size_t rule = 0; fs_advice_topic(rule); rule++) {
            if (!fs_advise(rule, summary, ledger->records[i], &advice)) continue;
            has_any = true;
            fprintf(file, "<p class=advice><a href=#window-%zu>", i + 1);
            write_window_name(file, ledger, i);
            fputs("</a>: ", file);
            write_text(file, advice.text.chars);
            fputs("</p>\n", file);
        }
    }
    if (!has_any) fputs("<p>The counts suggest no change.</p>\n", file);
}

static fs_figure members_in(const fs_axis *axis, int row) {
    int first = row * axis->width, last = FS_MIN(first + axis->width, axis->members) - 1;
    const char *unit = axis->by_node ? "node" : "rank";
    fs_figure figure;
    if (first == last)
        snprintf(figure.chars, sizeof figure.chars, "%s %d", unit, first);
    else
        snprintf(figure.chars, sizeof figure.chars, "%ss %d-%d", unit, first, last);
    return figure;
}

static void write_tick(FILE *file, const fs_axis *axis, int row) {
    enum { MOST_TICKS = 12 };
    fputs("<th>", file);
    if (row % ((axis->rows - 1) / MOST_TICKS + 1) == 0) fprintf(file, "%d", row * axis->width);
}

static uint64_t measure(fs_traffic traffic, bool of_bytes) {
    return of_bytes ? traffic.bytes : traffic.operations;
}

static void write_heat_map(FILE *file, const fs_summary *summary, bool of_bytes) {
    enum { MAP_PIXELS = 400, LEAST_CELL_PIXELS = 4, MOST_CELL_PIXELS = 48, FAINTEST_PERCENT = 15 };
    const fs_axis *axis = &summary->axis;
    const fs_traffic *cell = summary->cells;
    uint64_t largest = 0;
    for (int i = 0; i < axis->rows * axis->rows; i++)
        largest = FS_MAX(largest, measure(cell[i], of_bytes));
    fprintf(file,
            "<table class=map style='--cell:%dpx'><caption>%s <small>up to %s</small></caption>\n"
            "<thead><tr><th>",
            FS_MIN(FS_MAX(MAP_PIXELS / axis->rows, LEAST_CELL_PIXELS), MOST_CELL_PIXELS),
            of_bytes ? "Bytes" : "Operations",
            (of_bytes ? fs_figure_bytes : fs_figure_count)(largest).chars);
    for (int column = 0; column < axis->rows; column++) write_tick(file, axis, column);
    fputs("<tbody>", file);
    for (int row = 0; row < axis->rows; row++) {
        fputs("\n<tr>", file);
        write_tick(file, axis, row);
        for (int column = 0; column < axis->rows; column++, cell++) {
            int heat = percent(measure(*cell, of_bytes), largest);
            if (heat == 0)
                fputs("<td>", file);
            else
                fprintf(file, "<td style=--heat:%d%% title='%s to %s: %s operations, %s'>",
                        FAINTEST_PERCENT + heat * (100 - FAINTEST_PERCENT) / 100,
                        members_in(axis, row).chars, members_in(axis, column).chars,
                        fs_figure_count(cell->operations).chars,
                        fs_figure_bytes(cell->bytes).chars);
        }
    }
    fputs("</table>\n", file);
}

static void write_traffic(FILE *file, const fs_summary *summary) {
    fprintf(file, "<h2>Traffic</h2>\n<p class=note>Rows are origins and columns are targets, by %s",
            summary->axis.by_node ? "node" : "rank in MPI_COMM_WORLD");
    if (summary->axis.width > 1) fprintf(file, ", %d to a row", summary->axis.width);
    fputs(". Point at a cell for its counts.</p>\n<div class=row>\n", file);
    write_heat_map(file, summary, true);
    write_heat_map(file, summary, false);
    fputs("</div>\n", file);
}

static void write_histogram(FILE *file, const fs_counts *counts, int verb) {
    uint64_t sizes[FS_SIZE_CLASSES], largest = 0;
    int first = FS_SIZE_CLASSES, last = 0;
    for (int size_class = 0; size_class < FS_SIZE_CLASSES; size_class++) {
        sizes[size_class] = fs_counts_operations(counts, verb, FS_EVERY, size_class);
        if (sizes[size_class] == 0) continue;
        largest = FS_MAX(largest, sizes[size_class]);
        first = FS_MIN(first, size_class);
        last = size_class;
    }
    if (largest == 0) return;
    fprintf(file, "<table><caption>%s <small>%s in all</small></caption>\n", fs_verb_names[verb],
            fs_figure_bytes(fs_counts_traffic(counts, verb, FS_EVERY).bytes).chars);
    for (int size_class = first; size_class <= last; size_class++) {
        bool is_open_ended = size_class == FS_SIZE_CLASSES - 1;
        fprintf(file, "<tr><td class=n>%s %s<td class=n>%s", is_open_ended ? "over" : "up to",
                fs_figure_bytes(fs_size_class_limit(size_class - is_open_ended)).chars,
                fs_figure_count(sizes[size_class]).chars);
        write_bar(file, sizes[size_class], largest);
    }
    fputs("</table>\n", file);
}

static void write_network(FILE *file, const fs_summary *summary) {
    const fs_counts *counts = &summary->totals;
    fs_cache_counts cache = summary->cache;
    fputs("<h2>Between nodes</h2>\n<table><tr><th>Operation<th class=n>By the NIC alone"
          "<th class=n>By the target's CPU\n",
          file);
    for (int verb = 0; verb < FS_OSC_VERBS; verb++) {
        uint64_t alone = fs_counts_operations(counts, verb, FS_ROUTE_NETWORK, FS_EVERY),
                 helped = fs_counts_operations(counts, verb, FS_ROUTE_MESSAGES, FS_EVERY);
        if (alone + helped > 0)
            fprintf(file, "<tr><td>%s<td class=n>%s<td class=n>%s\n", fs_verb_names[verb],
                    fs_figure_count(alone).chars, fs_figure_count(helped).chars);
    }
    fputs("</table>\n", file);
    if (cache.hits + cache.misses > 0)
        fprintf(file,
                "<p>The registration cache held the buffer of %d%% of %s large transfers.</p>\n",
                percent(cache.hits, cache.hits + cache.misses),
                fs_figure_count(cache.hits + cache.misses).chars);
}

static void write_waits(FILE *file, const fs_counts *counts) {
    uint64_t longest = 0;
    for (int kind = 0; kind < FS_SYNCS; kind++) longest = FS_MAX(longest, counts->waited_ns[kind]);
    fputs("<h2>Waiting</h2>\n<p class=note>Summed over the ranks. An epoch's first operation on a "
          "target may wait for its post or its lock.</p>\n"
          "<table><tr><th>In<th class=n>Calls<th class=n>Waited<th>\n",
          file);
    for (int kind = 0; kind < FS_SYNCS; kind++) {
        if (counts->calls[kind] == 0 && counts->waited_ns[kind] == 0) continue;
        fprintf(file, "<tr><td>%s<td class=n>%s<td class=n>%s",
                kind == FS_SYNC_OTHER ? "all other calls" : fs_sync_names[kind],
                kind == FS_SYNC_OTHER ? "" : fs_figure_count(counts->calls[kind]).chars,
                fs_figure_time(counts->waited_ns[kind]).chars);
        write_bar(file, counts->waited_ns[kind], longest);
    }
    fputs("</table>\n", file);
}

static void write_window(FILE *file, const fs_ledger *ledger, size_t index) {
    const fs_win_record *window = ledger->records[index];
    fprintf(file, "<tr id=window-%zu><td>", index + 1);
    write_window_name(file, ledger, index);
    fprintf(file, "<br><small>%s", fs_flavor_call(window->flavor));
    if (*window->name) {
        fputs(" at ", file);
        write_text(file, window->place);
    }
    fprintf(file, "</small><td class=n>%s<td>%s<td class=n>%d<td class=n>%s",
            fs_figure_count(window->windows).chars, window->component, window->ranks,
            fs_figure_bytes(window->bytes).chars);
    for (int route = 0; route < FS_ROUTES; route++) {
        fs_traffic traffic = fs_counts_traffic(&window->counts, FS_EVERY, route);
        fputs("<td class=n>", file);
        if (traffic.operations > 0)
            fprintf(file, "%s<br><small>%s</small>", fs_figure_count(traffic.operations).chars,
                    fs_figure_bytes(traffic.bytes).chars);
    }
    uint64_t waited_ns = 0;
    for (int kind = 0; kind < FS_SYNCS; kind++) waited_ns += window->counts.waited_ns[kind];
    fprintf(file, "<td class=n>%s\n", fs_figure_time(waited_ns).chars);
}

static void write_windows(FILE *file, const fs_ledger *ledger) {
    fputs("<h2>Windows</h2>\n<p class=note>With the operations and bytes that took each route. "
          "The windows that one line made share a row, unless MPI_Win_set_name told them apart.",
          file);
    uint64_t unlisted = ledger->windows;
    for (size_t i = 0; i < ledger->count; i++) unlisted -= ledger->records[i]->windows;
    if (unlisted > 0)
        fprintf(file, " %s more are counted above, and not listed.",
                fs_figure_count(unlisted).chars);
    fputs(
        "</p>\n<div class=row><table><tr><th>Name<th class=n>Windows<th>Component<th class=n>Ranks"
        "<th class=n>Memory",
        file);
    for (int route = 0; route < FS_ROUTES; route++)
        fprintf(file, "<th class=n>%s", fs_route_names[route]);
    fputs("<th class=n>Waited\n", file);
    for (size_t i = 0; i < ledger->count; i++) write_window(file, ledger, i);
    fputs("</table></div>\n", file);
}

void fs_report_write_page(FILE *file, const fs_summary *summary) {
    fs_traffic all = fs_counts_traffic(&summary->totals, FS_EVERY, FS_EVERY);
    fprintf(file, "%s<title>Farside report</title>\n<h1>One-sided traffic of ", head);
    write_text(file, program_invocation_short_name);
    fprintf(file,
            "</h1>\n<p class=note>Ranks: %d · Nodes: %d · Run: %s · Operations: %s · Moved: %s · "
            "Farside " FS_VERSION "</p>\n",
            fs_job.size, fs_job.nodes, fs_figure_time(summary->elapsed_ns).chars,
            fs_figure_count(all.operations).chars, fs_figure_bytes(all.bytes).chars);
    if (all.operations == 0) fputs("<p>The program made no one-sided operation.</p>\n", file);
    write_findings(file);
    write_advice(file, summary);
    if (all.operations > 0) {
        write_traffic(file, summary);
        fputs("<h2>Sizes</h2>\n<div class=row>\n", file);
        for (int verb = 0; verb < FS_OSC_VERBS; verb++)
            write_histogram(file, &summary->totals, verb);
        fputs("</div>\n", file);
    }
    if (fs_counts_operations(&summary->totals, FS_EVERY, FS_ROUTE_NETWORK, FS_EVERY) > 0)
        write_network(file, summary);
    write_waits(file, &summary->totals);
    if (summary->ledger.count > 0) write_windows(file, &summary->ledger);
    fputs("</html>\n", file);
}

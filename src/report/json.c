// The report's data, for programs. docs/report.md describes it.
#include "report/summary.h"

#include "boot/boot.h"
#include "check/findings/finding.h"

#include <inttypes.h>

static const char *comma_if(bool follows_another) { return follows_another ? ", " : ""; }

static void write_text(FILE *file, const char *key, const char *text) {
    fprintf(file, "\"%s\": \"", key);
    fs_write_escaped(file, text, "\"\\", "\\u", "");
    fputc('"', file);
}

static void open_traffic(FILE *file, const char *key, fs_traffic traffic) {
    fprintf(file, "\"%s\": {\"operations\": %" PRIu64 ", \"bytes\": %" PRIu64, key,
            traffic.operations, traffic.bytes);
}

static void write_counts(FILE *file, const fs_counts *counts) {
    fputs("\"verbs\": {", file);
    for (int verb = 0; verb < FS_OSC_VERBS; verb++) {
        fputs(comma_if(verb > 0), file);
        open_traffic(file, fs_verb_names[verb], fs_counts_traffic(counts, verb, FS_EVERY));
        fputs(", \"sizes\": [", file);
        for (int size_class = 0; size_class < FS_SIZE_CLASSES; size_class++)
            fprintf(file, "%s%" PRIu64, comma_if(size_class > 0),
                    fs_counts_operations(counts, verb, FS_EVERY, size_class));
        fputs("]}", file);
    }
    fputs("},\n   \"routes\": {", file);
    for (int route = 0; route < FS_ROUTES; route++) {
        fputs(comma_if(route > 0), file);
        open_traffic(file, fs_route_names[route], fs_counts_traffic(counts, FS_EVERY, route));
        fputc('}', file);
    }
    fputs("},\n   \"synchronisation\": {", file);
    for (int kind = 0; kind < FS_SYNCS; kind++) {
        fprintf(file, "%s\"%s\": {", comma_if(kind > 0), fs_sync_names[kind]);
        if (kind != FS_SYNC_OTHER) fprintf(file, "\"calls\": %" PRIu64 ", ", counts->calls[kind]);
        fprintf(file, "\"waited_ns\": %" PRIu64 "}", counts->waited_ns[kind]);
    }
    fputc('}', file);
}

static void write_matrix(FILE *file, const fs_summary *summary, bool of_bytes) {
    const fs_traffic *cell = summary->cells;
    fprintf(file, ",\n  \"%s\": [", of_bytes ? "bytes" : "operations");
    for (int row = 0; row < summary->axis.rows; row++) {
        fputs(row > 0 ? ",\n   [" : "\n   [", file);
        for (int column = 0; column < summary->axis.rows; column++, cell++)
            fprintf(file, "%s%" PRIu64, comma_if(column > 0),
                    of_bytes ? cell->bytes : cell->operations);
        fputc(']', file);
    }
    fputc(']', file);
}

static void write_advice(FILE *file, const fs_summary *summary, const fs_win_record *window,
                         bool as_times) {
    fs_advice advice;
    int given = 0;
    fprintf(file, ",\n   \"%s\": {", as_times ? "at_stake_ns" : "advice");
    for (size_t rule = 0; fs_advice_topic(rule); rule++) {
        if (!fs_advise(rule, summary, window, &advice)) continue;
        fputs(comma_if(given++ > 0), file);
        if (as_times)
            fprintf(file, "\"%s\": %" PRIu64, fs_advice_topic(rule), advice.at_stake_ns);
        else
            write_text(file, fs_advice_topic(rule), advice.text.chars);
    }
    fputc('}', file);
}

static void write_evidence(FILE *file, const fs_evidence *evidence) {
    fputs(",\n   \"evidence\": {", file);
    for (int pattern = 0; pattern < FS_PATTERNS_OF_USE; pattern++)
        fprintf(file, "%s\"%s\": {\"count\": %" PRIu64 ", \"ns\": %" PRIu64 "}",
                comma_if(pattern > 0), fs_pattern_of_use_names[pattern],
                evidence->costs[pattern].count, evidence->costs[pattern].ns);
    fputc('}', file);
}

static void write_window(FILE *file, const fs_summary *summary, const fs_win_record *window) {
    fputs("\n  {", file);
    write_text(file, "name", *window->name ? window->name : window->place);
    fputs(", ", file);
    write_text(file, "site", window->place);
    fprintf(file,
            ", \"count\": %" PRIu64
            ", \"made_by\": \"%s\", \"component\": \"%s\", \"ranks\": %d, \"bytes\": %" PRIu64
            ",\n   ",
            window->windows, fs_flavor_call(window->flavor), window->component, window->ranks,
            window->bytes);
    write_counts(file, &window->counts);
    write_evidence(file, &window->evidence);
    write_advice(file, summary, window, false);
    write_advice(file, summary, window, true);
    fputc('}', file);
}

static void write_findings(FILE *file) {
    size_t count;
    const fs_finding *findings = fs_findings(&count);
    fputs(",\n \"findings\": [", file);
    for (size_t i = 0; i < count; i++) {
        fprintf(file, "%s\n  {\"kind\": \"%s\", \"rank\": %d, ", i > 0 ? "," : "",
                fs_severity_name(findings[i].severity), findings[i].rank);
        write_text(file, "text", findings[i].text);
        fputc('}', file);
    }
    fputc(']', file);
}

void fs_report_write_json(FILE *file, const fs_summary *summary) {
    const fs_ledger *ledger = &summary->ledger;
    fprintf(file,
            "{\"farside\": \"" FS_VERSION
            "\", \"ranks\": %d, \"nodes\": %d, \"elapsed_ns\": %" PRIu64 ",\n \"size_limits\": [",
            fs_job.size, fs_job.nodes, summary->elapsed_ns);
    for (int size_class = 0; size_class < FS_SIZE_CLASSES - 1; size_class++)
        fprintf(file, "%zu, ", fs_size_class_limit(size_class));
    fprintf(file, "null],\n \"traffic\": {\"by\": \"%s\", \"per_row\": %d",
            summary->axis.by_node ? "node" : "rank", summary->axis.width);
    write_matrix(file, summary, false);
    write_matrix(file, summary, true);
    fputs("},\n \"totals\": {", file);
    write_counts(file, &summary->totals);
    fprintf(file, "},\n \"registration_cache\": {\"hits\": %" PRIu64 ", \"misses\": %" PRIu64,
            summary->cache.hits, summary->cache.misses);
    fprintf(file, "},\n \"windows_made\": %" PRIu64 ",\n \"windows\": [", ledger->windows);
    for (size_t i = 0; i < ledger->count; i++) {
        if (i > 0) fputc(',', file);
        write_window(file, summary, ledger->records[i]);
    }
    fputc(']', file);
    write_findings(file);
    fputs("}\n", file);
}

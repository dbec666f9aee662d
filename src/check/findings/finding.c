#include "check/findings/finding.h"

#include "boot/boot.h"
#include "check/findings/suppress.h"
#include "core/checksum.h"
#include "core/error.h"
#include "core/log.h"
#include "core/map.h"
#include "core/wait.h"

#include <stdlib.h>
#include <unistd.h>

enum { PRINTER = 0 };

static fs_map pairs_seen; // on the rank that finds
static struct {
    fs_map keys;
    fs_finding *all;
    size_t count, counts[FS_WARNING + 1];
    pid_t process;
} printed;

// Returns whether the key was new to the set.
static bool add_key(fs_map *set, uint64_t key) {
    if (fs_map_find(set, key)) return false;
    fs_map_set(set, key, set);
    return true;
}

static uint64_t hash_of_text(const char *text) { return XXH3_64bits(text, strlen(text)); }

// ---- Writing

fs_source_line fs_site_line(const fs_site *site) {
    return site->depth ? fs_source_line_of(site->frames[0]) : (fs_source_line){"an unknown place"};
}

static bool is_suppressed(const fs_site *site) {
    for (const fs_code *frame = site->frames; frame < site->frames + site->depth; frame++) {
        fs_source_line line = fs_source_line_of(*frame);
        if (fs_suppressions_match(frame->object, &line)) return true;
    }
    return false;
}

static void begin(fs_draft *draft, fs_severity severity, uint64_t key) {
    *draft = (fs_draft){.severity = severity, .key = key + severity};
    draft->text = open_memstream(&draft->bytes, &draft->length);
    if (!draft->text) fs_fatal("there is no memory for a finding of the checker");
}

// A racing loop comes here at every turn, so the quick test is first.
bool fs_draft_begin(fs_draft *draft, fs_severity severity, const fs_site *one,
                    const fs_site *other) {
    const fs_site *pair[] = {one, other};
    if (!add_key(&pairs_seen, XXH3_64bits_withSeed(pair, sizeof pair, severity))) return false;
    if (is_suppressed(one) || is_suppressed(other)) return false;
    fs_source_line lines[] = {fs_site_line(one), fs_site_line(other)};
    begin(draft, severity, hash_of_text(lines[0].place) + hash_of_text(lines[1].place));
    return true;
}

void fs_draft_begin_unique(fs_draft *draft, fs_severity severity) {
    uint64_t key;
    fs_random_bytes(&key, sizeof key);
    begin(draft, severity, key);
}

static void add_place(fs_draft *draft, const fs_source_line *line) {
    fprintf(draft->text, "%s%s%s\n", line->place, *line->function ? " in " : "", line->function);
}

void fs_draft_add_site(fs_draft *draft, const fs_site *site, const char *what) {
    fs_source_line line = fs_site_line(site);
    fprintf(draft->text, "  rank %d: %s %s, at ", site->rank, site->action, what);
    add_place(draft, &line);
    bool has_line = line.has_line; // and then a runtime's frames would add nothing
    for (size_t i = 1; i < site->depth && strcmp(line.function, "main") != 0; i++) {
        line = fs_source_line_of(site->frames[i]);
        if (has_line && !line.has_line) continue;
        fputs("      called from ", draft->text);
        add_place(draft, &line);
    }
}

void fs_draft_finish(fs_draft *draft) {
    fclose(draft->text);
    fs_note note = {0};
    FS_NOTE_PUT(&note, draft->severity);
    FS_NOTE_PUT(&note, draft->key);
    fs_note_put_text(&note, draft->bytes);
    fs_note_send(PRINTER, FS_NOTE_FINDING, &note);
    fs_notes_wake(PRINTER);
    fs_notes_need_receipt(PRINTER);
    free(draft->bytes);
}

void fs_warn_of_forgetting(const char *what) {
    if (!add_key(&pairs_seen, (uintptr_t)what)) return;
    fs_draft draft;
    begin(&draft, FS_WARNING, hash_of_text(what));
    fprintf(draft.text, "the checker had to forget %s, so it may miss some races\n", what);
    fs_draft_finish(&draft);
}

// ---- Printing

// The C library lets a handler call exit again, which runs the remaining handlers and flushes.
static void replace_success(int status, FS_UNUSED void *unused) {
    if (status == EXIT_SUCCESS && getpid() == printed.process) exit(FS_FINDING_EXIT_STATUS);
}

static void print(fs_note_reader *reader) {
    fs_severity severity =
        FS_NOTE_TAKE(reader, fs_severity) == FS_WARNING ? FS_WARNING : FS_FINDING;
    if (!add_key(&printed.keys, FS_NOTE_TAKE(reader, uint64_t))) return;
    fs_finding finding = {severity, reader->source, fs_duplicate(fs_note_take_text(reader))};
    printed.all = fs_reallocate(printed.all, printed.count + 1, sizeof finding);
    printed.all[printed.count++] = finding;
    dprintf(STDERR_FILENO, "farside[%d] %s: %s", finding.rank, fs_severity_name(severity),
            finding.text);
    if (printed.counts[severity]++ == 0 && severity == FS_FINDING) {
        printed.process = getpid();
        on_exit(replace_success, NULL);
    }
}

// A question goes behind the accesses to a rank, and from there behind its findings to the printer.
typedef struct {
    int asker;
    uint64_t number;
} printing_question;

static void ask(int rank, printing_question question) {
    fs_note note = {0};
    FS_NOTE_PUT(&note, question);
    fs_note_send(rank, FS_NOTE_PRINTED_WANTED, &note);
    fs_notes_wake(rank);
}

static void pass_on(fs_note_reader *reader) {
    printing_question question = FS_NOTE_TAKE(reader, printing_question);
    if (fs_job.rank == PRINTER)
        fs_question_answer(question.asker, question.number, &(fs_clock){0});
    else
        ask(PRINTER, question);
}

void fs_findings_await(uint64_t deadline_ns) {
    for (int rank = 0; rank < fs_job.size; rank++) {
        if (!fs_notes_have_passed(rank)) continue;
        fs_question question;
        fs_question_open(&question, rank);
        ask(rank, (printing_question){fs_job.rank, question.number});
        FS_POLL_UNTIL(question.is_answered || fs_now_ns() >= deadline_ns);
        fs_question_withdraw(&question);
    }
}

const fs_finding *fs_findings(size_t *count) {
    *count = printed.count;
    return printed.all;
}

void fs_findings_open(void) {
    fs_notes_listen(FS_NOTE_FINDING, print);
    fs_notes_listen(FS_NOTE_PRINTED_WANTED, pass_on);
}

void fs_findings_close(void) {
    size_t findings = printed.counts[FS_FINDING], warnings = printed.counts[FS_WARNING];
    if (printed.count > 0)
        fs_log("check", "%zu finding%s and %zu warning%s", findings, findings == 1 ? "" : "s",
               warnings, warnings == 1 ? "" : "s");
}

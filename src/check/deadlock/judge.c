#include "check/deadlock/judge.h"

#include "boot/boot.h"
#include "check/findings/finding.h"
#include "core/error.h"
#include "core/text.h"

#include <stdlib.h>

enum { JUDGE = 0, RANKS_IN_HEADLINE = 4, RANKS_DESCRIBED = 16 };

// Ranks count as stuck together only if all have said so at both ends of one such interval, which
// is time enough for any message between them to have arrived.
static const uint64_t proof_ns = 2000000000, reporting_ns = 1500000000, judging_ns = 500000000;

typedef struct {
    uint64_t signature, since_ns, heard_ns;
    const fs_site *site;
    char *cause;
    fs_wait_state wait;
} waiter;

static waiter *waiters; // by rank; made when the first reports
static uint64_t judged_ns;

void fs_judge_tell(uint64_t signature, const fs_site *site, const char *cause,
                   const fs_wait_state *wait) {
    size_t counts[] = {wait->need_count, wait->rank_count, wait->held_count};
    fs_note note = {0};
    FS_NOTE_PUT(&note, signature);
    fs_note_put_site(&note, JUDGE, site);
    fs_note_put_text(&note, cause);
    FS_NOTE_PUT(&note, counts);
    fs_note_put(&note, wait->needs, wait->need_count * sizeof *wait->needs);
    fs_note_put(&note, wait->ranks, wait->rank_count * sizeof *wait->ranks);
    fs_note_put(&note, wait->held, wait->held_count * sizeof *wait->held);
    fs_note_send(JUDGE, FS_NOTE_BLOCKED, &note);
    fs_notes_wake(JUDGE);
}

// ---- The finding

// After as many steps as there are ranks, a walk is on a cycle.
static int lowest_on_cycle(const int *blockers) {
    int rank = 0;
    while (blockers[rank] < 0) rank++;
    for (int step = 0; step < fs_job.size; step++) rank = blockers[rank];
    int lowest = rank;
    for (int next = blockers[rank]; next != rank; next = blockers[next])
        lowest = FS_MIN(lowest, next);
    return lowest;
}

static int add_headline(fs_draft *draft, const int *blockers, int first) {
    int length = 0, rank = first;
    fputs("deadlock: ", draft->text);
    do {
        const fs_site *site = waiters[rank].site;
        if (length++ < RANKS_IN_HEADLINE)
            fprintf(draft->text, "rank %d in %s at %s%s waits for ", rank, site->action,
                    fs_site_line(site).place, length > 1 ? ", which" : "");
    } while ((rank = blockers[rank]) != first);
    if (length > RANKS_IN_HEADLINE)
        fprintf(draft->text, "a chain of %d more, which waits for ", length - RANKS_IN_HEADLINE);
    fprintf(draft->text, "rank %d\n", first);
    return length;
}

static _Noreturn void report(const int *blockers, int stuck) {
    fs_draft draft;
    fs_draft_begin_unique(&draft, FS_FINDING);
    int rank = lowest_on_cycle(blockers), length = add_headline(&draft, blockers, rank);
    for (int named = 0; named < FS_MIN(length, RANKS_DESCRIBED); named++, rank = blockers[rank]) {
        fs_text what = {0};
        fs_text_add(&what, "", "waits%s", waiters[rank].cause);
        fs_draft_add_site(&draft, waiters[rank].site, what.chars);
    }
    if (stuck > length)
        fprintf(draft.text, "  %d more rank%s can never go on either\n", stuck - length,
                stuck - length == 1 ? "" : "s");
    fs_draft_finish(&draft);
    fs_abort_job(FS_FINDING_EXIT_STATUS);
}

// ---- Judging

static void judge(uint64_t now_ns) {
    const fs_wait_state **waits = fs_allocate_zeroed((size_t)fs_job.size, sizeof(fs_wait_state *));
    int *blockers = fs_allocate_zeroed((size_t)fs_job.size, sizeof *blockers);
    for (int rank = 0; rank < fs_job.size; rank++) {
        const waiter *each = &waiters[rank];
        if (each->site && each->heard_ns + reporting_ns >= now_ns &&
            each->since_ns + proof_ns + reporting_ns <= now_ns)
            waits[rank] = &each->wait;
    }
    int stuck = fs_find_stuck(waits, fs_job.size, blockers);
    if (stuck > 0) report(blockers, stuck);
    free(blockers);
    free(waits);
}

static void *take_array(fs_note_reader *reader, void *old, size_t count, size_t size) {
    return memcpy(fs_reallocate(old, count + 1, size), fs_note_take(reader, count * size),
                  count * size);
}

static void hear(fs_note_reader *reader) {
    if (!waiters) waiters = fs_allocate_zeroed((size_t)fs_job.size, sizeof *waiters);
    waiter *from = &waiters[reader->source];
    uint64_t signature = FS_NOTE_TAKE(reader, uint64_t), now_ns = fs_now_ns();
    if (!from->site || signature != from->signature) from->since_ns = now_ns;
    from->signature = signature;
    from->heard_ns = now_ns;
    from->site = fs_note_take_site(reader);
    free(from->cause);
    from->cause = fs_duplicate(fs_note_take_text(reader));
    const size_t *counts = fs_note_take(reader, 3 * sizeof *counts);
    fs_wait_state *wait = &from->wait;
    wait->needs = take_array(reader, wait->needs, wait->need_count = counts[0], sizeof(fs_need));
    wait->ranks = take_array(reader, wait->ranks, wait->rank_count = counts[1], sizeof(int));
    wait->held =
        take_array(reader, wait->held, wait->held_count = counts[2], sizeof(fs_lock_claim));
    if (now_ns - judged_ns < judging_ns) return;
    judged_ns = now_ns;
    judge(now_ns);
}

void fs_judge_open(void) { fs_notes_listen(FS_NOTE_BLOCKED, hear); }

void fs_judge_close(void) {
    for (int rank = 0; waiters && rank < fs_job.size; rank++) {
        free(waiters[rank].cause);
        fs_wait_state_clear(&waiters[rank].wait);
    }
    free(waiters);
    waiters = NULL;
}

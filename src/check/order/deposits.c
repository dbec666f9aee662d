// Wherever this file is inexact, it finds more order than there is, and so raises no false alarm.
#include "check/order/deposits.h"

#include "boot/boot.h"
#include "check/findings/finding.h"

#include <search.h>
#include <stdlib.h>

enum { MOST_STAMPS = 1 << 21, STAMPS_IN_A_CELLS_OVERHEAD = 16 };

// Cells are disjoint: a deposit unites those that it overlaps.
typedef struct {
    fs_span memory;
    fs_clock clock;
} cell;

static void *cells; // a search tree
static size_t stamps_held;
static fs_clock spilled; // stands for every cell that there was no room for

static int compare(const void *one, const void *other) {
    fs_span a = ((const cell *)one)->memory, b = ((const cell *)other)->memory;
    return a.high <= b.low ? -1 : b.high <= a.low;
}

static cell *any_cell_in(fs_span memory) {
    cell **found = memory.low < memory.high ? tfind(&(cell){memory}, &cells, compare) : NULL;
    return found ? *found : NULL;
}

static size_t cost_of(const cell *of) { return of->clock.count + STAMPS_IN_A_CELLS_OVERHEAD; }

static void destroy(void *value) {
    cell *ended = value;
    stamps_held -= cost_of(ended);
    fs_clock_clear(&ended->clock);
    free(ended);
}

static void take_out(cell *taken) {
    tdelete(taken, &cells, compare);
    destroy(taken);
}

static void deposit_here(fs_span memory, const fs_clock *clock) {
    cell *holder = any_cell_in(memory);
    if (holder && fs_span_holds(holder->memory, memory)) {
        stamps_held -= cost_of(holder);
    } else if (stamps_held > MOST_STAMPS) {
        fs_warn_of_forgetting("which words some atomic updates went to");
        fs_clock_join(&spilled, clock);
        return;
    } else {
        holder = FS_NEW(cell);
        holder->memory = memory;
        for (cell *part; (part = any_cell_in(memory)); take_out(part)) {
            holder->memory.low = FS_MIN(holder->memory.low, part->memory.low);
            holder->memory.high = FS_MAX(holder->memory.high, part->memory.high);
            fs_clock_join(&holder->clock, &part->clock);
        }
        if (!tsearch(holder, &cells, compare)) fs_fatal("the checker has run out of memory");
    }
    fs_clock_join(&holder->clock, clock);
    stamps_held += cost_of(holder);
}

// The tree is balanced, and a search finds the overlapping cell nearest to its root.
static void collect_cells(fs_span memory, fs_clock *into) {
    for (const cell *found; (found = any_cell_in(memory)); memory.low = found->memory.high) {
        fs_clock_join(into, &found->clock);
        collect_cells((fs_span){memory.low, found->memory.low}, into);
    }
}

static void collect_memory(fs_span memory, fs_clock *into) {
    collect_cells(memory, into);
    fs_clock_join(into, &spilled);
}

void fs_collect_here(fs_span memory, fs_clock *into) {
    collect_memory(memory, into);
    const fs_checked_window *window;
    LIST_FOREACH (window, &fs_checked_windows, link)
        if (window->everywhere.count && fs_win_covers(window->win, memory.low, 1))
            fs_clock_join(into, &window->everywhere);
}

void fs_deposits_erase(fs_span memory) {
    for (cell *found; (found = any_cell_in(memory));) take_out(found);
}

// ---- Notes

// Empty if it is not in the window.
static fs_span memory_of(const fs_checked_window *window, fs_window_range range) {
    uintptr_t base;
    if (!fs_checked_window_resolve(window, range.displacement, &base)) return (fs_span){0};
    fs_span memory = {base + (uintptr_t)range.low, base + (uintptr_t)range.high};
    return fs_win_covers(window->win, memory.low, 1) ? memory : (fs_span){0};
}

void fs_deposit(const fs_checked_target *target, fs_deposit_place place, const fs_clock *clock) {
    fs_note note = {0};
    FS_NOTE_PUT(&note, target->window->win->name);
    FS_NOTE_PUT(&note, place);
    fs_note_put_clock(&note, clock);
    fs_note_queue(target->job_rank, FS_NOTE_DEPOSIT, &note);
    fs_notes_need_receipt(target->job_rank);
    fs_notes_confirm(-1);
}

static void take_deposit(fs_note_reader *reader) {
    fs_checked_window *window = fs_checked_window_named(FS_NOTE_TAKE(reader, uint64_t));
    fs_deposit_place place = FS_NOTE_TAKE(reader, fs_deposit_place);
    fs_clock clock = fs_note_take_clock(reader);
    if (!window) return;
    if (place.kind != FS_ON_MEMORY) {
        fs_clock_join(&window->unlocked[place.kind == FS_ON_EXCLUSIVE_LOCK], &clock);
        return;
    }
    fs_span memory = memory_of(window, place.range);
    if (place.range.high == FS_WHOLE_WINDOW.high)
        fs_clock_join(&window->everywhere, &clock);
    else if (memory.low < memory.high)
        deposit_here(memory, &clock);
    fs_clock_join(&window->updates, &clock);
}

void fs_collect(const fs_checked_target *target, const fs_deposit_place *places, size_t count,
                fs_clock *into) {
    if (target->job_rank == fs_job.rank) fs_notes_catch_up();
    fs_question question;
    fs_question_open(&question, target->job_rank);
    fs_note note = {0};
    FS_NOTE_PUT(&note, question.number);
    FS_NOTE_PUT(&note, target->window->win->name);
    fs_note_put(&note, places, count * sizeof *places);
    fs_note_send(target->job_rank, FS_NOTE_COLLECT, &note);
    fs_question_await(&question);
    fs_clock_join(into, &question.answer);
    fs_clock_clear(&question.answer);
}

// A shared lock does not wait for other shared ones. A word that is read may also hold a store
// that its owner published by MPI_Win_sync.
static void collect_at(const fs_checked_window *window, fs_deposit_place place, fs_clock *into) {
    if (place.kind == FS_ON_MEMORY) {
        if (place.range.high == FS_WHOLE_WINDOW.high)
            fs_clock_join(into, &window->updates);
        else
            collect_memory(memory_of(window, place.range), into);
        fs_clock_join(into, &window->everywhere);
        return;
    }
    fs_clock_join(into, &window->unlocked[true]);
    if (place.kind == FS_ON_EXCLUSIVE_LOCK) fs_clock_join(into, &window->unlocked[false]);
}

static void answer_collection(fs_note_reader *reader) {
    uint64_t question = FS_NOTE_TAKE(reader, uint64_t);
    const fs_checked_window *window = fs_checked_window_named(FS_NOTE_TAKE(reader, uint64_t));
    fs_clock answer = {0};
    while (window && reader->next < reader->end)
        collect_at(window, FS_NOTE_TAKE(reader, fs_deposit_place), &answer);
    fs_question_answer(reader->source, question, &answer);
    fs_clock_clear(&answer);
}

void fs_deposits_open(void) {
    fs_notes_listen(FS_NOTE_DEPOSIT, take_deposit);
    fs_notes_listen(FS_NOTE_COLLECT, answer_collection);
}

void fs_deposits_close(void) {
    tdestroy(cells, destroy);
    cells = NULL;
    fs_clock_clear(&spilled);
}

// Notes: the messages between the ranks' checkers. They have any length, and each pair's arrive in
// order, also among its other messages once they have been pushed. Engine lock.
#ifndef FS_CHECK_NOTES_H
#define FS_CHECK_NOTES_H

#include "check/clock.h"

typedef enum {
    FS_NOTE_ANSWER,
    FS_NOTE_RECEIPT_WANTED,
    FS_NOTE_RECEIPT,
    FS_NOTE_SITE,
    FS_NOTE_FINDING,
    FS_NOTE_PRINTED_WANTED,
    FS_NOTE_START_CLOCK,
    FS_NOTE_ACCESS,
    FS_NOTE_BURST,
    FS_NOTE_DEPOSIT,
    FS_NOTE_COLLECT,
    FS_NOTE_LETTER,
    FS_NOTE_MESSAGE_CLOCK,
    FS_NOTE_MATCH_CLOCK,
    FS_NOTE_ARRIVAL,
    FS_NOTE_BLOCKED,
    FS_NOTE_KINDS,
} fs_note_kind;

// ---- Writing. A zeroed note is empty.

typedef struct {
    char *bytes;
    size_t length, capacity;
} fs_note;

void fs_note_put(fs_note *note, const void *bytes, size_t length);
void fs_note_put_text(fs_note *note, const char *text);
void fs_note_put_clock(fs_note *note, const fs_clock *clock);
#define FS_NOTE_PUT(note, value) fs_note_put(note, &(value), sizeof(value))

// These leave `note` empty, and never wait. One to this rank is handled before they return.
// The first may keep the note until there are more.
void fs_note_queue(int rank, fs_note_kind kind, fs_note *note);
void fs_note_send(int rank, fs_note_kind kind, fs_note *note);
// A rank that computes handles its notes only once it is woken, which costs more than most waits
// for an answer. So this is for a note that no wait follows.
void fs_notes_wake(int rank);

// ---- Reading. What these return is 8-byte aligned, and lasts until the handler returns.

typedef struct {
    int source;
    const char *next, *end;
} fs_note_reader;

const void *fs_note_take(fs_note_reader *reader, size_t length);
const char *fs_note_take_text(fs_note_reader *reader);
fs_clock fs_note_take_clock(fs_note_reader *reader);
#define FS_NOTE_TAKE(reader, type) (*(const type *)fs_note_take(reader, sizeof(type)))

// It runs perhaps on the agent, and may write notes.
typedef void fs_note_handler(fs_note_reader *reader);
void fs_notes_listen(fs_note_kind kind, fs_note_handler *handler);

// ---- Questions, whose answer is a clock

typedef struct {
    int rank;        // that is asked
    uint64_t number; // goes into the note that asks
    bool is_answered;
    fs_clock answer; // the asker clears it
} fs_question;

void fs_question_open(fs_question *question, int rank);
void fs_question_await(fs_question *question);
// An answer that comes later is dropped.
void fs_question_withdraw(fs_question *question);
void fs_question_answer(int asker, uint64_t number, const fs_clock *answer);

// ---- Receipts

// The notes that this rank has written so far must be handled before the end of any access in them
// is made known.
void fs_notes_need_receipt(int rank);
// Waits until all such notes are sure to be handled before any that follows from that, apart from
// those to `except`, which may be -1.
void fs_notes_confirm(int except);
// Handles the notes to this rank that others have confirmed. It is for a rank that has learnt of
// their acts in some other way than by a note.
void fs_notes_catch_up(void);
// Waits while notes to the rank are queueing here, to bound them.
void fs_notes_throttle(int rank);

// Whether any note has passed between this rank and that one.
bool fs_notes_have_passed(int rank);

// A rank that does not check ends the job if it gets a note. Both come before the transports open.
void fs_notes_open(void);
void fs_notes_refuse(void);
// After that. If only some ranks check, one of them is sure to greet one that does not.
void fs_notes_greet_next_rank(void);
void fs_notes_close(void);

#endif

#include "check/order/letters.h"

#include "check/findings/finding.h"
#include "core/wait.h"

#include <stdlib.h>

enum { MOST_LETTERS_IN_BOX = 4096 };

typedef struct kept_letter {
    fs_letter letter;
    uint64_t copies; // how many it stands for
    TAILQ_ENTRY(kept_letter) link;
} kept_letter;

typedef struct {
    TAILQ_HEAD(letter_list, kept_letter) letters;
    size_t count;
} mailbox;

static uint64_t key_of(fs_mail_kind kind, int box) { return (uint64_t)kind << 32 | (unsigned)box; }

static mailbox *mailbox_of(fs_checked_window *window, uint64_t key) {
    mailbox *box = fs_map_find(&window->mailboxes, key);
    if (box) return box;
    box = FS_NEW(mailbox);
    TAILQ_INIT(&box->letters);
    fs_map_set(&window->mailboxes, key, box);
    return box;
}

// The receipt keeps the notices of different origins in any order that the program can rely on.
void fs_letter_send(const fs_checked_target *to, fs_mail_kind kind, int box,
                    const fs_letter *letter) {
    uint64_t key = key_of(kind, box);
    fs_note note = {0};
    FS_NOTE_PUT(&note, to->window->win->name);
    FS_NOTE_PUT(&note, key);
    FS_NOTE_PUT(&note, letter->stamp);
    FS_NOTE_PUT(&note, letter->is_unchecked);
    fs_note_put_clock(&note, &letter->clock);
    if (letter->site) fs_note_put_site(&note, to->job_rank, letter->site);
    fs_note_send(to->job_rank, FS_NOTE_LETTER, &note);
    if (kind == FS_MAIL_NOTICE) fs_notes_need_receipt(to->job_rank);
}

static kept_letter *room_in(mailbox *box) {
    if (box->count == MOST_LETTERS_IN_BOX) {
        fs_warn_of_forgetting("the order among thousands of notices that were waiting");
        return TAILQ_LAST(&box->letters, letter_list);
    }
    kept_letter *added = FS_NEW(kept_letter);
    TAILQ_INSERT_TAIL(&box->letters, added, link);
    box->count++;
    return added;
}

static void keep(fs_note_reader *reader) {
    fs_checked_window *window = fs_checked_window_named(FS_NOTE_TAKE(reader, uint64_t));
    if (!window) return;
    kept_letter *kept = room_in(mailbox_of(window, FS_NOTE_TAKE(reader, uint64_t)));
    kept->copies++;
    kept->letter.stamp = FS_NOTE_TAKE(reader, fs_stamp);
    kept->letter.is_unchecked = FS_NOTE_TAKE(reader, bool);
    fs_clock clock = fs_note_take_clock(reader);
    fs_clock_join(&kept->letter.clock, &clock);
    if (reader->next < reader->end) kept->letter.site = fs_note_take_site(reader);
}

static void drop_first(mailbox *box) {
    kept_letter *first = TAILQ_FIRST(&box->letters);
    TAILQ_REMOVE(&box->letters, first, link);
    box->count--;
    fs_clock_clear(&first->letter.clock);
    free(first);
}

fs_letter fs_letter_take(fs_checked_window *window, fs_mail_kind kind, int box_number) {
    mailbox *box = mailbox_of(window, key_of(kind, box_number));
    FS_WAIT_TO_TAKE(box->count > 0);
    kept_letter *first = TAILQ_FIRST(&box->letters);
    fs_letter letter = first->letter;
    letter.clock = (fs_clock){0};
    fs_clock_assign(&letter.clock, &first->letter.clock);
    if (--first->copies == 0) drop_first(box);
    return letter;
}

bool fs_letter_has_come(fs_checked_window *window, fs_mail_kind kind, int box) {
    return mailbox_of(window, key_of(kind, box))->count > 0;
}

static void destroy_mailbox(void *value) {
    mailbox *box = value;
    while (box->count > 0) drop_first(box);
    free(box);
}

void fs_letters_discard(fs_checked_window *window) {
    fs_map_clear(&window->mailboxes, destroy_mailbox);
}

void fs_letters_open(void) { fs_notes_listen(FS_NOTE_LETTER, keep); }

// Order that passes beside a post, a completion or a notice. Each sends a letter with its clock,
// and the call that waited for it reads one. Engine lock.
#ifndef FS_CHECK_ORDER_LETTERS_H
#define FS_CHECK_ORDER_LETTERS_H

#include "check/window.h"

// Notices have a mailbox for each counter. The other two have one for each sender.
typedef enum { FS_MAIL_POST, FS_MAIL_COMPLETE, FS_MAIL_NOTICE } fs_mail_kind;

typedef struct {
    fs_clock clock;
    // Of a post:
    const fs_site *site;
    fs_stamp stamp;
    bool is_unchecked;
} fs_letter;

// `box` is the counter, or the sender's rank in the window.
void fs_letter_send(const fs_checked_target *to, fs_mail_kind kind, int box,
                    const fs_letter *letter);
// Waits for the oldest in a mailbox. The caller clears its clock.
fs_letter fs_letter_take(fs_checked_window *window, fs_mail_kind kind, int box);

bool fs_letter_has_come(fs_checked_window *window, fs_mail_kind kind, int box);

void fs_letters_discard(fs_checked_window *window);
void fs_letters_open(void);

#endif

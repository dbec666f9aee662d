// An operation borrows its origin buffer until it completes. A checksum shows whether the buffer
// has changed meanwhile, in a program whose stores cannot be seen. Engine lock.
#ifndef FS_CHECK_CALLS_LOAN_H
#define FS_CHECK_CALLS_LOAN_H

#include "check/window.h"

typedef struct fs_loan fs_loan;

// *handle, unless `handle` is NULL, names the loan as long as that lasts, and then becomes NULL.
void fs_loan_begin(fs_checked_target *target, const fs_site *site, const fs_buffer *buffer,
                   fs_loan **handle);
void fs_loan_drop_handle(fs_loan *loan);
// Both end it. The first reports a change, as of the call that the thread is in.
void fs_loan_return(fs_loan *loan);
void fs_loan_cancel(fs_loan *loan);

#endif

// The work on pages, which knows nothing of claims. Private to this folder.
#ifndef FS_OSC_REMAP_PAGES_H
#define FS_OSC_REMAP_PAGES_H

#include "osc/remap/remap.h"

// ---- survey.c

typedef enum {
    FS_PAGES_PRIVATE, // plain memory, which may move
    FS_PAGES_MOVED,   // in the node's file, at their own address's mirror
    FS_PAGES_ABSENT,
    FS_PAGES_STACK,
    FS_PAGES_FOREIGN, // a file, a device, or memory that is shared already
    FS_PAGES_PROTECTED,
} fs_page_kind;

// What lies at the start of `rest`. *stretch is as much of it as is certainly of that kind.
fs_page_kind fs_survey_pages(fs_span rest, fs_span *stretch);
// Whether the process has a thread besides this one and the library's own.
bool fs_survey_finds_other_threads(void);

// ---- pages.c

// Moves all of the pages, and returns NULL; or none, and returns why.
const char *fs_pages_move_in(fs_span pages);
// Skips those that the user has unmapped meanwhile.
void fs_pages_move_out(fs_span pages);
bool fs_pages_are_moved(fs_span pages);

// For a fork: a private copy of the pages, which the child puts in their place and the parent
// drops. It is NULL if memory is short.
void *fs_pages_copy(fs_span pages);
void fs_pages_adopt_copy(fs_span pages, void *copy);
void fs_pages_drop_copy(fs_span pages, void *copy);

#endif

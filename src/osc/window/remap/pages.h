// Moving pages into the node's file and out again, while the program may be using them.
//
// Their original mapping is not destroyed but parked, empty, at another address, and comes back
// with the data. So it keeps its advice and policies, and the kernel joins it to its neighbours.
#ifndef FS_OSC_WINDOW_REMAP_PAGES_H
#define FS_OSC_WINDOW_REMAP_PAGES_H

#include "osc/window/remap/survey.h"

// Why the pages of a mapping must stay where they are, or NULL.
const char *fs_pages_objection(const fs_mapping *pages);

// Moves all of the pages, which lie in one mapping, sets *parked and returns NULL; or moves none,
// and returns why. Undoing a move may set *is_spent, as below.
const char *fs_pages_move_in(fs_span pages, uint64_t file_offset, char **parked, bool *is_spent);

// Makes a mapping of the node's file private memory, after which the caller empties that part of
// the file. Given a parked mapping, it uses up as much of it, and no other mapping may have these
// pages. Sets *is_spent if they still depend on their place in the file, which must then stay
// empty.
void fs_pages_move_out(const fs_mapping *moved, char *parked, bool *is_spent);

// For a fork: a private copy of the pages, which the child puts in their place and the parent
// drops. It is NULL if memory is short.
char *fs_pages_copy(const fs_mapping *moved);
void fs_pages_adopt_copy(const fs_mapping *moved, char *copy);
void fs_pages_drop_copy(const fs_mapping *moved, char *copy);

#endif

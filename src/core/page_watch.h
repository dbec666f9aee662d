// Watches on the program's pages. A watch fires when any of its addresses may have come to mean
// another page: on munmap, mremap, brk, a mapping over them, or madvise that discards them. The
// kernel reports these through a userfaultfd, so no function of the program's is hooked.
// Engine lock.
#ifndef FS_CORE_PAGE_WATCH_H
#define FS_CORE_PAGE_WATCH_H

#include "core/span.h"

enum { FS_PAGE_WATCHES = 256 };

typedef struct fs_page_watch fs_page_watch;

// NULL unless the pages are private, anonymous and writable, the system allows it, and a watch is
// free. The pages of a file can be taken away with no event.
fs_page_watch *fs_page_watch_begin(fs_span pages);
void fs_page_watch_end(fs_page_watch *watch);

// This may lag behind another thread's change.
bool fs_page_watch_has_fired(const fs_page_watch *watch);
// This does not, at the price of one system call. It also says no if it cannot tell.
bool fs_page_watch_holds(const fs_page_watch *watch);

// Fires every watch, and leaves all memory free for another userfaultfd until the next begins.
void fs_page_watches_stop(void);

#endif

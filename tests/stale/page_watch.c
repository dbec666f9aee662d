// Watches that never fire, for a build of the library whose cached registrations go stale.
#include "core/page_watch.h"

struct fs_page_watch {
    char nothing;
};

fs_page_watch *fs_page_watch_begin(FS_UNUSED fs_span pages) {
    static fs_page_watch only;
    return &only;
}

void fs_page_watch_end(FS_UNUSED fs_page_watch *watch) {}
bool fs_page_watch_has_fired(FS_UNUSED const fs_page_watch *watch) { return false; }
bool fs_page_watch_holds(FS_UNUSED const fs_page_watch *watch) { return true; }
void fs_page_watches_stop(void) {}

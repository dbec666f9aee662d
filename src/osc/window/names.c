#include "osc/window/window.h"

#include "core/map.h"
#include "core/source_line.h"

#include <stdio.h>
#include <stdlib.h>

static fs_map windows;

void fs_win_register(fs_win *win) { fs_map_set(&windows, win->name, win); }

void fs_win_unregister(const fs_win *win) { fs_map_remove(&windows, win->name); }

void fs_win_unregister_all(void (*dispose)(void *win)) { fs_map_clear(&windows, dispose); }

fs_win *fs_win_named(uint64_t name) { return fs_map_find(&windows, name); }

void fs_win_for_each(void (*visit)(fs_win *win)) {
    for (size_t i = 0; i < windows.capacity; i++)
        if (windows.entries[i].value) visit(windows.entries[i].value);
}

void fs_win_release(fs_win *win) {
    if (--win->references == 0) free(win);
}

void fs_win_set_name(fs_win *win, const char *name) {
    snprintf(win->user_name, sizeof win->user_name, "%s", name);
}

void fs_win_add_label(fs_text *text, const fs_win *win) {
    if (*win->user_name)
        fs_text_add(text, " ", "window \"%s\"", win->user_name);
    else
        fs_text_add(text, " ", "an unnamed window made at %s",
                    fs_source_line_of(win->made_at).place);
}

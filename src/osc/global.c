#include "osc/global.h"

bool fs_global_admits_writer_slowly(fs_osc_table *table, uint64_t seen) {
    if (!(seen & FS_READERS))
        return atomic_compare_exchange_strong(&table->global_lock, &seen, FS_WRITTEN);
    if (!(seen & FS_WANTED)) atomic_fetch_or(&table->global_lock, FS_WANTED);
    return false;
}

int fs_global_find_writer(const fs_win *win) {
    for (int rank = 0; rank < win->size; rank++)
        if (atomic_load(&win->table->seats[rank].lock) & FS_WRITERS) return rank;
    return -1;
}

static bool is_written(const fs_win *win) {
    return atomic_load(&win->table->global_lock) & FS_WRITTEN;
}

// A reader never waits inside the word: the writer that it waits for may need a second lock.
bool fs_global_try(fs_win *win, uint64_t *wanted_ns) {
    if (*wanted_ns != 0 && is_written(win) && fs_global_find_writer(win) >= 0) return false;
    if (!fs_lockword_try(&(fs_lockword){&win->table->global_lock}, false, wanted_ns)) return false;
    if (!is_written(win)) return true;
    if (fs_global_find_writer(win) < 0) {
        atomic_fetch_and(&win->table->global_lock, ~FS_WRITTEN);
        return true;
    }
    fs_global_leave(win);
    if (*wanted_ns == 0) *wanted_ns = fs_now_ns();
    return false;
}

void fs_global_leave(fs_win *win) { atomic_fetch_sub(&win->table->global_lock, FS_READER); }

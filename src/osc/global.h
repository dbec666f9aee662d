// The global word, by which MPI_Win_lock_all locks a whole window that lies on one node. It is a
// lock word that only readers enter. A writer enters its target's word and then reads this one, so
// exclusive locks on different targets share no cache line that they write.
//
// While FS_WRITTEN is clear no rank's word holds a writer, and MPI_Win_lock_all is O(1). Otherwise
// it enters and then reads every rank's word. All these accesses are sequentially consistent, so of
// a writer and a reader that race, at least one sees the other.
#ifndef FS_OSC_GLOBAL_H
#define FS_OSC_GLOBAL_H

#include "osc/lockword.h"

#define FS_WRITTEN ((uint64_t)1 << 63)

bool fs_global_admits_writer_slowly(fs_osc_table *table, uint64_t seen);

// The answer holds only for a writer that is in its target's word. After a no, new readers give
// way.
static inline bool fs_global_admits_writer(fs_osc_table *table) {
    uint64_t seen = atomic_load(&table->global_lock);
    return FS_LIKELY(seen == FS_WRITTEN) || fs_global_admits_writer_slowly(table, seen);
}

// The lowest rank whose word holds a writer, or -1.
int fs_global_find_writer(const fs_win *win);
// As fs_lockword_try and fs_lockword_leave, for a reader.
bool fs_global_try(fs_win *win, uint64_t *wanted_ns);
void fs_global_leave(fs_win *win);

#endif

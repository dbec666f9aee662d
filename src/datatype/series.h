// Copying between two series of blocks: the inner loops of every typed copy. They never write to
// the gaps between the blocks, which may be another rank's to change.
#ifndef FS_DATATYPE_SERIES_H
#define FS_DATATYPE_SERIES_H

#include "datatype/layout.h"

void fs_series_copy(const fs_series *to, const fs_series *from, size_t length, size_t count);

// Copies several rows of such series in one go, or returns false if that would gain nothing.
typedef struct {
    size_t count;
    ptrdiff_t to_stride, from_stride;
} fs_series_rows;
bool fs_series_try_rows(const fs_series *to, const fs_series *from, size_t length, size_t count,
                        const fs_series_rows *rows);

// Both series have offsets, and `starts` gives the blocks' lengths, as in a list.
void fs_series_copy_unequal(const fs_series *to, const fs_series *from, const ptrdiff_t *starts,
                            size_t count);

#endif

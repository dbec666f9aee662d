// Copying between two series of equal, evenly spaced blocks: the inner loop of every typed copy.
#ifndef FS_DATATYPE_SERIES_H
#define FS_DATATYPE_SERIES_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uintptr_t address;
    ptrdiff_t stride;
} fs_series;

// Never writes to the gaps between the blocks, which may be another rank's to change.
void fs_series_copy(fs_series to, fs_series from, size_t length, size_t count);

#endif

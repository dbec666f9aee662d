// Which bytes of a buffer have been written: one bit for each.
#ifndef FS_IO_COVERAGE_H
#define FS_IO_COVERAGE_H

#include "datatype/datatype.h"

static inline size_t fs_coverage_words(size_t bytes) { return (bytes + 63) / 64; }

// Marks the runs, whose offsets count from byte `origin`.
void fs_coverage_mark(uint64_t *bits, ptrdiff_t origin, const fs_run *runs, size_t count);
// The first byte from `from` on that is marked, or that is not; `end` if there is none before it.
size_t fs_coverage_find(const uint64_t *bits, size_t from, size_t end, bool marked);

#endif

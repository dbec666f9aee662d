// Ranges of addresses or offsets.
#ifndef FS_CORE_SPAN_H
#define FS_CORE_SPAN_H

#include "core/base.h"

typedef struct {
    uintptr_t low, high; // `high` is one past the last
} fs_span;

static inline size_t fs_span_bytes(fs_span span) { return span.high - span.low; }

static inline bool fs_spans_overlap(fs_span a, fs_span b) {
    return a.low < b.high && b.low < a.high;
}

static inline bool fs_span_holds(fs_span outer, fs_span inner) {
    return inner.low >= outer.low && inner.high <= outer.high;
}

#endif

// Ranges of addresses or offsets.
#ifndef FS_CORE_SPAN_H
#define FS_CORE_SPAN_H

#include "core/base.h"

typedef struct {
    uintptr_t low, high; // `high` is one past the last
} fs_span;

static inline fs_span fs_span_of(const void *base, size_t bytes) {
    return (fs_span){(uintptr_t)base, (uintptr_t)base + bytes};
}

static inline size_t fs_span_bytes(fs_span span) { return span.high - span.low; }

static inline bool fs_spans_overlap(fs_span a, fs_span b) {
    return a.low < b.high && b.low < a.high;
}

static inline bool fs_span_holds(fs_span outer, fs_span inner) {
    return inner.low >= outer.low && inner.high <= outer.high;
}

// One that other processes read while it changes. They may see half of a change.
typedef struct {
    _Atomic uintptr_t low, high;
} fs_shared_span;

static inline fs_span fs_shared_span_load(const fs_shared_span *span) {
    return (fs_span){atomic_load_explicit(&span->low, memory_order_relaxed),
                     atomic_load_explicit(&span->high, memory_order_relaxed)};
}

static inline void fs_shared_span_store(fs_shared_span *span, fs_span value) {
    atomic_store_explicit(&span->low, value.low, memory_order_relaxed);
    atomic_store_explicit(&span->high, value.high, memory_order_relaxed);
}

#endif

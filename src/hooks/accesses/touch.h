// Logging a load or a store. It is on every such instruction of the program, so most are turned
// away by their page, and most of the rest only lengthen a series.
#ifndef FS_HOOKS_ACCESSES_TOUCH_H
#define FS_HOOKS_ACCESSES_TOUCH_H

#include "hooks/tap.h"

// Each hook is its own declaration, and has a name that the compilers have chosen.
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

#define FS_CALLER ((uintptr_t)__builtin_return_address(0))

extern FS_INTERNAL _Thread_local fs_touch_log *fs_own_log;

void fs_touch_begin_series(uintptr_t address, size_t length, fs_touch_kind kind, uintptr_t caller);

static inline size_t fs_recent_index(uintptr_t caller, fs_touch_kind kind) {
    return (caller / 4 + kind) % FS_RECENT_TOUCHES;
}

// The instruction's latest series, if this touch could belong to it.
FS_ALWAYS_INLINE fs_touch *fs_series_of(size_t length, fs_touch_kind kind, uintptr_t caller) {
    fs_touch_log *log = fs_own_log;
    if (FS_UNLIKELY(!log)) return NULL;
    size_t index = log->recent[fs_recent_index(caller, kind)];
    fs_touch *series = &log->touches[index];
    return index < log->count && series->return_address == caller && series->kind == kind &&
                   series->length == length
               ? series
               : NULL;
}

FS_ALWAYS_INLINE void fs_touch_log_add(uintptr_t address, size_t length, fs_touch_kind kind,
                                       uintptr_t caller) {
    fs_touch *series = fs_series_of(length, kind, caller);
    if (FS_LIKELY(series && address == series->next)) {
        series->next += (uintptr_t)series->stride;
        series->count++;
    } else if (!series || address != series->next - (uintptr_t)series->stride) {
        fs_touch_begin_series(address, length, kind, caller);
    }
}

// Of a few bytes, which are taken to be on one page.
FS_ALWAYS_INLINE void fs_touch_word(const volatile void *address, size_t length, fs_touch_kind kind,
                                    uintptr_t caller) {
    if (fs_filter_has(&farside_tap_1.filter, (uintptr_t)address))
        fs_touch_log_add((uintptr_t)address, length, kind, caller);
}

static inline void fs_touch_range(const void *address, size_t length, fs_touch_kind kind,
                                  uintptr_t caller) {
    if (fs_filter_has_any(&farside_tap_1.filter, (uintptr_t)address, length))
        fs_touch_log_add((uintptr_t)address, length, kind, caller);
}

#endif

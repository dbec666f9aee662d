// The calls that -fsanitize=thread puts before plain loads and stores.
#include "hooks/accesses/touch.h"

_Thread_local fs_touch_log *fs_own_log;

static bool has_room(void) { return fs_own_log && fs_own_log->count < FS_TOUCHES; }

// A series takes its stride from its second touch.
void fs_touch_begin_series(uintptr_t address, size_t length, fs_touch_kind kind, uintptr_t caller) {
    fs_touch *series = fs_series_of(length, kind, caller);
    if (series && series->count == 1) {
        series->stride = (ptrdiff_t)(address - series->first);
        series->next = address + (uintptr_t)series->stride;
        series->count = 2;
        return;
    }
    const fs_tap_listener *listener = has_room() ? NULL : fs_tap_connected();
    if (listener) listener->make_room(&fs_own_log);
    if (!has_room()) return;
    fs_touch_log *log = fs_own_log;
    log->recent[fs_recent_index(caller, kind)] = (uint16_t)log->count;
    log->touches[log->count++] =
        (fs_touch){caller, address, address + length, (ptrdiff_t)length, length, 1, kind};
}

#define WORD_HOOK(name, length, kind)                                                              \
    FS_HOOK void __tsan_##name##length(void *address) {                                            \
        fs_touch_word(address, length, kind, FS_CALLER);                                           \
    }
#define WORD_HOOKS(prefix, length)                                                                 \
    WORD_HOOK(prefix##read, length, FS_TOUCH_LOAD)                                                 \
    WORD_HOOK(prefix##write, length, FS_TOUCH_STORE)                                               \
    WORD_HOOK(prefix##volatile_read, length, FS_TOUCH_POLL)                                        \
    WORD_HOOK(prefix##volatile_write, length, FS_TOUCH_STORE)
#define HOOKS_OF_LENGTH(length) WORD_HOOKS(, length) WORD_HOOKS(unaligned_, length)

WORD_HOOKS(, 1)
HOOKS_OF_LENGTH(2)
HOOKS_OF_LENGTH(4)
HOOKS_OF_LENGTH(8)
HOOKS_OF_LENGTH(16)

FS_HOOK void __tsan_read_range(void *address, size_t length) {
    fs_touch_range(address, length, FS_TOUCH_LOAD, FS_CALLER);
}

FS_HOOK void __tsan_write_range(void *address, size_t length) {
    fs_touch_range(address, length, FS_TOUCH_STORE, FS_CALLER);
}

FS_HOOK void __tsan_vptr_read(void **pointer) {
    fs_touch_word(pointer, sizeof *pointer, FS_TOUCH_LOAD, FS_CALLER);
}

FS_HOOK void __tsan_vptr_update(void **pointer, FS_UNUSED void *value) {
    fs_touch_word(pointer, sizeof *pointer, FS_TOUCH_STORE, FS_CALLER);
}

FS_HOOK void __tsan_init(void) { farside_tap_1.is_instrumented = true; }

// The checker has no use for these.
FS_HOOK void __tsan_func_entry(FS_UNUSED void *caller) {}
FS_HOOK void __tsan_func_exit(void) {}

// ---- The C library's copies, which the linker's --wrap brings here

// NOLINTBEGIN(bugprone-macro-parentheses): these make functions
#define COPY_HOOK(name, function)                                                                  \
    FS_HOOK void *name(void *to, const void *from, size_t length) {                                \
        fs_touch_range(from, length, FS_TOUCH_LOAD, FS_CALLER);                                    \
        fs_touch_range(to, length, FS_TOUCH_STORE, FS_CALLER);                                     \
        return function(to, from, length);                                                         \
    }
#define FILL_HOOK(name)                                                                            \
    FS_HOOK void *name(void *to, int value, size_t length) {                                       \
        fs_touch_range(to, length, FS_TOUCH_STORE, FS_CALLER);                                     \
        return memset(to, value, length);                                                          \
    }
// NOLINTEND(bugprone-macro-parentheses)

COPY_HOOK(__wrap_memcpy, memcpy)
COPY_HOOK(__wrap_memmove, memmove)
FILL_HOOK(__wrap_memset)
// Newer Clang calls these itself.
COPY_HOOK(__tsan_memcpy, memcpy)
COPY_HOOK(__tsan_memmove, memmove)
FILL_HOOK(__tsan_memset)

FS_HOOK int __wrap_memcmp(const void *one, const void *other, size_t length) {
    fs_touch_range(one, length, FS_TOUCH_LOAD, FS_CALLER);
    fs_touch_range(other, length, FS_TOUCH_LOAD, FS_CALLER);
    return memcmp(one, other, length);
}

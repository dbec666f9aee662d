// The calls that -fsanitize=thread puts in the place of atomic operations. Each is carried out with
// sequential consistency, and makes the order that the program asked for.
#include "hooks/accesses/touch.h"

// A fence orders through relaxed operations on any word, so all fences share a key.
static char fences;

// Flags for hardware lock elision may stand above the order.
static int plain_order(int order) { return order & 0xff; }

static bool releases(int order) { return plain_order(order) >= __ATOMIC_RELEASE; }

static bool acquires(int order) {
    return plain_order(order) != __ATOMIC_RELAXED && plain_order(order) != __ATOMIC_RELEASE;
}

static _Thread_local bool has_release_fence;
static _Thread_local const volatile void *last_relaxed_read;

static void before_write(const volatile void *word, size_t length, int order, uintptr_t caller) {
    fs_touch_word(word, length, FS_TOUCH_STORE, caller);
    if (releases(order) || has_release_fence) fs_tap_release((const void *)word);
    has_release_fence = false;
}

static void after_read(const volatile void *word, int order) {
    if (acquires(order))
        fs_tap_acquire((const void *)word);
    else
        last_relaxed_read = word;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define UPDATE(bits, type, name, builtin)                                                          \
    FS_HOOK type __tsan_atomic##bits##_##name(volatile type *word, type value, int order) {        \
        before_write(word, sizeof *word, order, FS_CALLER);                                        \
        type old = builtin(word, value, __ATOMIC_SEQ_CST);                                         \
        after_read(word, order);                                                                   \
        return old;                                                                                \
    }

#define COMPARE(bits, type, name)                                                                  \
    FS_HOOK int __tsan_atomic##bits##_compare_exchange_##name(                                     \
        volatile type *word, type *expected, type value, int order, FS_UNUSED int on_failure) {    \
        return compare_exchange##bits(word, expected, value, order, FS_CALLER);                    \
    }

#define ATOMICS(bits, type)                                                                        \
    FS_HOOK type __tsan_atomic##bits##_load(const volatile type *word, int order) {                \
        type value = __atomic_load_n(word, __ATOMIC_SEQ_CST);                                      \
        fs_touch_word(word, sizeof *word, FS_TOUCH_POLL, FS_CALLER);                               \
        after_read(word, order);                                                                   \
        return value;                                                                              \
    }                                                                                              \
    FS_HOOK void __tsan_atomic##bits##_store(volatile type *word, type value, int order) {         \
        before_write(word, sizeof *word, order, FS_CALLER);                                        \
        __atomic_store_n(word, value, __ATOMIC_SEQ_CST);                                           \
    }                                                                                              \
    UPDATE(bits, type, exchange, __atomic_exchange_n)                                              \
    UPDATE(bits, type, fetch_add, __atomic_fetch_add)                                              \
    UPDATE(bits, type, fetch_sub, __atomic_fetch_sub)                                              \
    UPDATE(bits, type, fetch_and, __atomic_fetch_and)                                              \
    UPDATE(bits, type, fetch_or, __atomic_fetch_or)                                                \
    UPDATE(bits, type, fetch_xor, __atomic_fetch_xor)                                              \
    UPDATE(bits, type, fetch_nand, __atomic_fetch_nand)                                            \
    static bool compare_exchange##bits(volatile type *word, type *expected, type value, int order, \
                                       uintptr_t caller) {                                         \
        before_write(word, sizeof *word, order, caller);                                           \
        bool has_swapped = __atomic_compare_exchange_n(word, expected, value, false,               \
                                                       __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);        \
        after_read(word, order);                                                                   \
        return has_swapped;                                                                        \
    }                                                                                              \
    COMPARE(bits, type, strong)                                                                    \
    COMPARE(bits, type, weak)                                                                      \
    FS_HOOK type __tsan_atomic##bits##_compare_exchange_val(                                       \
        volatile type *word, type expected, type value, int order, FS_UNUSED int on_failure) {     \
        compare_exchange##bits(word, &expected, value, order, FS_CALLER);                          \
        return expected;                                                                           \
    }

ATOMICS(8, uint8_t)
ATOMICS(16, uint16_t)
ATOMICS(32, uint32_t)
ATOMICS(64, uint64_t)
ATOMICS(128, __uint128_t)

// It also pairs with a release or an acquire on the word that the thread uses next to it.
FS_HOOK void __tsan_atomic_thread_fence(int order) {
    if (releases(order)) fs_tap_release(&fences);
    has_release_fence |= releases(order);
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    if (!acquires(order)) return;
    fs_tap_acquire(&fences);
    if (last_relaxed_read) fs_tap_acquire((const void *)last_relaxed_read);
}

FS_HOOK void __tsan_atomic_signal_fence(FS_UNUSED int order) {}
// NOLINTEND(bugprone-macro-parentheses)

// What every file needs: standard types, compiler hints and memory for bookkeeping.
#ifndef FS_CORE_BASE_H
#define FS_CORE_BASE_H

#include <assert.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define FS_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define FS_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define FS_ALWAYS_INLINE static inline __attribute__((always_inline))
#define FS_NOINLINE __attribute__((noinline))
// Inlines all that a function calls, for a path whose latency is mostly the calls between layers.
#define FS_FLATTEN __attribute__((flatten))
#define FS_UNUSED __attribute__((unused))
#define FS_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
// On a variable's declaration: lets the compiler address it directly, not through the GOT.
#define FS_INTERNAL __attribute__((visibility("hidden")))
// After the declaration of another library's function, under a name of ours. It is a null pointer
// unless that library is in the process.
#define FS_IF_PRESENT(symbol) __asm__(symbol) __attribute__((weak, visibility("default")))

#define FS_LENGTH(array) (sizeof(array) / sizeof *(array))
#define FS_MIN(a, b) ((a) < (b) ? (a) : (b))
#define FS_MAX(a, b) ((a) > (b) ? (a) : (b))
#define FS_CONTAINER(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

#define FS_KIB ((size_t)1 << 10)
#define FS_MIB ((size_t)1 << 20)
#define FS_HUGE_PAGE (2 * FS_MIB)
#define FS_CACHE_LINE 64

// `alignment` is a power of two.
static inline size_t fs_align_up(size_t value, size_t alignment) {
    return (value + alignment - 1) & ~(alignment - 1);
}

enum { FS_LONG_COPY_BYTES = 2048 };
void fs_copy_long(void *to, const void *from, size_t bytes);
// Whether the processor's own instruction for a long copy is slow between these two places.
bool fs_string_copy_is_slow(uintptr_t to, uintptr_t from);

// As memmove, but the sizes of single elements become one move each, and no placing of a long
// block is slow.
FS_ALWAYS_INLINE void fs_copy(void *to, const void *from, size_t bytes) {
    if (FS_LIKELY(bytes == 8))
        memmove(to, from, 8);
    else if (bytes == 4)
        memmove(to, from, 4);
    else if (bytes < FS_LONG_COPY_BYTES)
        memmove(to, from, bytes);
    else
        fs_copy_long(to, from, bytes);
}

// Memory for the library's own records. Running out ends the job with a message, so a buffer whose
// size the user chooses comes from malloc instead, and its failure is MPI_ERR_NO_MEM.
void *fs_allocate(size_t bytes) __attribute__((returns_nonnull, malloc));
void *fs_allocate_zeroed(size_t count, size_t size) __attribute__((returns_nonnull, malloc));
void *fs_reallocate(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
char *fs_duplicate(const char *text) __attribute__((returns_nonnull, malloc));
#define FS_NEW(type) ((type *)fs_allocate_zeroed(1, sizeof(type)))

size_t fs_page_size(void);
uint64_t fs_now_ns(void);
void fs_random_bytes(void *out, size_t bytes);

// Tells the owner of an operation that it has finished. Embed it, and use FS_CONTAINER to get back.
// It runs under the engine lock, perhaps on the agent, so it neither waits nor calls the user.
typedef struct fs_completion {
    void (*done)(struct fs_completion *self);
} fs_completion;

static inline void fs_prefetch_to_write(const void *line) {
#ifdef __x86_64__
    __asm__ volatile("prefetchw (%0)" : : "r"(line)); // the builtin needs -mprfchw to give this
#else
    __builtin_prefetch(line, 1);
#endif
}

// For a loop that spins.
static inline void fs_relax_core(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

#endif

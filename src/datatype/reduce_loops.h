// The loops of the reduction kernels, for reduce.c. PLAIN(op, type) and VECTOR(op, type) define
// op_type, op_type_series and op_type_unequal from OP_op(type, a, b). VECTOR is for what the
// compiler can vectorise, which src/rules.mk asks it to.
#ifndef FS_DATATYPE_REDUCE_LOOPS_H
#define FS_DATATYPE_REDUCE_LOOPS_H

#include "datatype/reduce.h"

#include <string.h>

#define PARAMETERS void *restrict inout, const void *restrict in, size_t count
#define LOOP(op, type, count)                                                                      \
    for (size_t i = 0; i < (count); i++) {                                                         \
        const type a = ((const type *)in)[i], b = ((const type *)inout)[i];                        \
        ((type *)inout)[i] = OP_##op(type, a, b);                                                  \
    }

// Hiding an address keeps the compiler from vectorising a loop over pieces, in place of each piece.
FS_ALWAYS_INLINE void *hidden(uintptr_t address) {
    __asm__("" : "+r"(address));
    return (void *)address;
}

// The compiler vectorises a loop better than it does the same loop unrolled. One that comes to a
// single vector leaves no loop behind.
#define PIECE(op, type)                                                                            \
    FS_ALWAYS_INLINE void op##_##type##_piece(PARAMETERS) {                                        \
        _Pragma("GCC unroll 1") LOOP(op, type, count)                                              \
    }
#define SERIES_PARAMETERS const fs_series *inout, const fs_series *in, size_t elements, size_t count
#define FOR_EACH_BLOCK(function, ...)                                                              \
    const fs_series to = *inout, from = {in->address, in->stride};                                 \
    _Pragma("GCC unroll 2") for (size_t i = 0; i < count; i++)                                     \
        function(hidden(fs_series_at(&to, i)), (const void *)fs_series_at(&from, i), __VA_ARGS__);

#define UNEQUAL(op, type, function)                                                                \
    static void op##_##type##_unequal(const fs_series *inout, const void *in,                      \
                                      const ptrdiff_t *starts, size_t count) {                     \
        const fs_series to = *inout;                                                               \
        const type *next = in;                                                                     \
        for (size_t i = 0; i < count; i++) {                                                       \
            size_t elements = (size_t)(starts[i + 1] - starts[i]) / sizeof(type);                  \
            function((void *)(to.address + (uintptr_t)to.offsets[i]), next, elements);             \
            next += elements;                                                                      \
        }                                                                                          \
    }

#define PLAIN(op, type)                                                                            \
    PIECE(op, type)                                                                                \
    UNEQUAL(op, type, op##_##type##_piece)                                                         \
    static void op##_##type##_series(SERIES_PARAMETERS) {                                          \
        FOR_EACH_BLOCK(op##_##type##_piece, elements)                                              \
    }                                                                                              \
    static void op##_##type(PARAMETERS) { LOOP(op, type, count) }

// A short block cannot repay a vectorised loop's start and end. It goes in pieces of a fixed
// `width`, of which the last ends with the block. That one is computed first and stored last, so
// that it may overlap the one before it.
enum { WIDEST_PIECE_BYTES = 16, MOST_PIECES = FS_SERIES_BLOCK_BYTES / WIDEST_PIECE_BYTES };
#define BLOCK(op, type)                                                                            \
    FS_ALWAYS_INLINE void op##_##type##_block(type inout[], const type in[], size_t count,         \
                                              size_t width, bool has_middle) {                     \
        type last[WIDEST_PIECE_BYTES / sizeof(type)];                                              \
        size_t rest = count - width;                                                               \
        memcpy(last, inout + rest, width * sizeof(type));                                          \
        op##_##type##_piece(last, in + rest, width);                                               \
        op##_##type##_piece(inout, in, width);                                                     \
        _Pragma("GCC unroll 16") for (size_t i = 1; has_middle && i < MOST_PIECES - 1; i++) {      \
            if (i * width >= rest) break;                                                          \
            op##_##type##_piece(inout + i * width, in + i * width, width);                         \
        }                                                                                          \
        memcpy(inout + rest, last, width * sizeof(type));                                          \
    }
// Where each block has a length of its own, every branch on that may be mispredicted. So there is
// just one loop to leave.
#define ANY_BLOCK(op, type)                                                                        \
    FS_ALWAYS_INLINE void op##_##type##_any_block(type inout[], const type in[], size_t count) {   \
        enum { WIDTH = WIDEST_PIECE_BYTES / sizeof(type) };                                        \
        size_t done = 0;                                                                           \
        if (count < WIDTH) {                                                                       \
            for (; done < count; done++)                                                           \
                op##_##type##_piece(hidden((uintptr_t)(inout + done)), in + done, 1);              \
            return;                                                                                \
        }                                                                                          \
        type last[WIDTH];                                                                          \
        size_t rest = count - WIDTH;                                                               \
        memcpy(last, inout + rest, sizeof last);                                                   \
        op##_##type##_piece(last, in + rest, WIDTH);                                               \
        do op##_##type##_piece(hidden((uintptr_t)(inout + done)), in + done, WIDTH);               \
        while ((done += WIDTH) < rest);                                                            \
        memcpy(inout + rest, last, sizeof last);                                                   \
    }
#define IF_ONE_OR_TWO_PIECES(op, type, width)                                                      \
    if ((width) * sizeof(type) <= WIDEST_PIECE_BYTES && elements >= (width)) {                     \
        if (elements == (width)) {                                                                 \
            FOR_EACH_BLOCK(op##_##type##_piece, width)                                             \
        } else {                                                                                   \
            FOR_EACH_BLOCK(op##_##type##_block, elements, width, false)                            \
        }                                                                                          \
        return;                                                                                    \
    }
#define VECTOR_SERIES(op, type)                                                                    \
    PIECE(op, type)                                                                                \
    BLOCK(op, type)                                                                                \
    ANY_BLOCK(op, type)                                                                            \
    UNEQUAL(op, type, op##_##type##_any_block)                                                     \
    static void op##_##type##_series(SERIES_PARAMETERS) {                                          \
        const size_t widest = WIDEST_PIECE_BYTES / sizeof(type);                                   \
        if (elements > 2 * widest) {                                                               \
            FOR_EACH_BLOCK(op##_##type##_block, elements, widest, true)                            \
            return;                                                                                \
        }                                                                                          \
        IF_ONE_OR_TWO_PIECES(op, type, 16)                                                         \
        IF_ONE_OR_TWO_PIECES(op, type, 8)                                                          \
        IF_ONE_OR_TWO_PIECES(op, type, 4)                                                          \
        IF_ONE_OR_TWO_PIECES(op, type, 2)                                                          \
        IF_ONE_OR_TWO_PIECES(op, type, 1)                                                          \
    }

#ifdef __x86_64__
// Testing the processor's features costs one load. Indirect functions (target_clones) would save
// that, but their resolvers run before ThreadSanitizer has started, and crash.
//
// 512-bit arithmetic lowers the clock of the first Xeons that had it for milliseconds, which slows
// the application's own work. There it is kept for long arrays, on which 256-bit arithmetic lowers
// the clock too. Later processors, which VBMI2 tells apart, pay little or nothing.
static inline bool suits_512_bits(size_t bytes) {
    enum { SHORTEST_BYTES = 256, LONG_BYTES = 32 * 1024 };
    return bytes >= (__builtin_cpu_supports("avx512vbmi2") ? SHORTEST_BYTES : LONG_BYTES) &&
           __builtin_cpu_supports("avx512bw");
}

// A load waits for a pending store to the same place in any page. If each load meets one, the
// processor fetches no operands ahead, and an array from outside the first-level cache takes twice
// as long.
static bool lies_just_behind(const void *in, const void *inout) {
    enum { PAGE_BYTES = 4096, PENDING_STORE_BYTES = 512 };
    return ((uintptr_t)inout - (uintptr_t)in - 1) % PAGE_BYTES < PENDING_STORE_BYTES;
}

enum { AHEAD_BYTES = 768 };

// A vector that straddles two cache lines takes two stores. So the elements before the first whole
// line go apart. `prefetching` needs AVX2, and takes only whole lines' worth.
static FS_NOINLINE void run_long(fs_kernel *usual, fs_kernel *prefetching, PARAMETERS,
                                 size_t size) {
    size_t done = -(uintptr_t)inout % FS_CACHE_LINE / size;
    if (done > 0) usual(inout, in, done);
    if (lies_just_behind(in, inout) && __builtin_cpu_supports("avx2")) {
        size_t most = (count - done) * size / FS_CACHE_LINE * FS_CACHE_LINE / size;
        for (size_t at = 0; at < AHEAD_BYTES; at += FS_CACHE_LINE)
            __builtin_prefetch((const char *)in + at);
        prefetching((char *)inout + done * size, (const char *)in + done * size, most);
        done += most;
    }
    usual((char *)inout + done * size, (const char *)in + done * size, count - done);
}

#define VARIANT(op, type, suffix, features)                                                        \
    FS_NOINLINE __attribute__((target(features))) static void op##_##type##_##suffix(PARAMETERS) { \
        _Pragma("GCC unroll 2") LOOP(op, type, count)                                              \
    }
#define PREFETCHING(op, type)                                                                      \
    __attribute__((target("avx2"))) static void op##_##type##_prefetching(PARAMETERS) {            \
        enum { HALF = FS_CACHE_LINE / 2 / sizeof(type) };                                          \
        for (size_t i = 0; i < count; i += 2 * HALF) {                                             \
            void *line = hidden((uintptr_t)((type *)inout + i));                                   \
            const type *operands = (const type *)in + i;                                           \
            __builtin_prefetch((const void *)((uintptr_t)operands + AHEAD_BYTES));                 \
            op##_##type##_piece(line, operands, HALF);                                             \
            op##_##type##_piece((type *)line + HALF, operands + HALF, HALF);                       \
        }                                                                                          \
    }
#define VECTOR(op, type)                                                                           \
    VECTOR_SERIES(op, type)                                                                        \
    VARIANT(op, type, avx512, "avx512bw,avx512dq,avx512vl")                                        \
    VARIANT(op, type, avx2, "avx2")                                                                \
    VARIANT(op, type, sse2, "sse2")                                                                \
    PREFETCHING(op, type)                                                                          \
    static void op##_##type(PARAMETERS) {                                                          \
        enum { LONG_BYTES = 2048 };                                                                \
        if (FS_LIKELY(count == 1)) {                                                               \
            LOOP(op, type, 1)                                                                      \
            return;                                                                                \
        }                                                                                          \
        fs_kernel *variant = suits_512_bits(count * sizeof(type)) ? op##_##type##_avx512           \
                             : __builtin_cpu_supports("avx2")     ? op##_##type##_avx2             \
                                                                  : op##_##type##_sse2;                \
        if (count * sizeof(type) < LONG_BYTES)                                                     \
            variant(inout, in, count);                                                             \
        else                                                                                       \
            run_long(variant, op##_##type##_prefetching, inout, in, count, sizeof(type));          \
    }
#else
#define VECTOR(op, type)                                                                           \
    VECTOR_SERIES(op, type) static void op##_##type(PARAMETERS) { LOOP(op, type, count) }
#endif

#endif

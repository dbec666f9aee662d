#include "datatype/series.h"

#include "core/base.h"

#include <string.h>
#ifdef __x86_64__
#include <immintrin.h>
#endif

FS_ALWAYS_INLINE void advance(fs_series *side, size_t blocks) {
    side->address += (uintptr_t)side->stride * blocks;
}

// Moves each block in one piece of `width` bytes, or in two that overlap if it is longer. With a
// constant width, a piece is a load and a store.
FS_ALWAYS_INLINE void move_pieces(fs_series to, fs_series from, size_t length, size_t count,
                                  size_t width) {
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        char *target = (char *)to.address;
        const char *source = (const char *)from.address;
        memcpy(target, source, width);
        if (length != width) memcpy(target + length - width, source + length - width, width);
        advance(&to, 1);
        advance(&from, 1);
    }
}

FS_ALWAYS_INLINE void move_short(fs_series to, fs_series from, size_t length, size_t count,
                                 size_t width) {
    if (length == width)
        move_pieces(to, from, width, count, width);
    else
        move_pieces(to, from, length, count, width);
}

static void move_blocks(fs_series to, fs_series from, size_t length, size_t count) {
    if (length > 64)
        move_pieces(to, from, length, count, length);
    else if (length >= 32)
        move_short(to, from, length, count, 32);
    else if (length >= 16)
        move_short(to, from, length, count, 16);
    else if (length >= 8)
        move_short(to, from, length, count, 8);
    else if (length >= 4)
        move_short(to, from, length, count, 4);
    else if (length >= 2)
        move_short(to, from, length, count, 2);
    else
        move_pieces(to, from, 1, count, 1);
}

#ifdef __x86_64__
// Short blocks are bound by the processor's rate of stores. Where two or more fit a vector, as do
// the real parts of a complex array, one masked store writes them all. The vectors are of 256
// bits, because wider ones lower the clock of many Xeons.
enum { LANE_BYTES = 4, LANES = 8, VECTOR_BYTES = LANES * LANE_BYTES, LEAST_INTERLEAVED = 64 };

static bool is_interleaved(fs_series side, size_t length) {
    size_t stride = (size_t)side.stride;
    return length <= stride && stride <= VECTOR_BYTES / 2 && (stride | length) % LANE_BYTES == 0;
}

static __mmask8 lanes_of(fs_series side, size_t length, size_t blocks) {
    unsigned block = (1U << length / LANE_BYTES) - 1, lanes = 0;
    for (size_t i = 0; i < blocks; i++) lanes |= block << i * (size_t)side.stride / LANE_BYTES;
    return (__mmask8)lanes;
}

// A load takes in the source's gaps too, and drops them, which a sanitizer would report. It never
// passes the last block, as any LANES blocks span a vector.
__attribute__((target("avx512vl"), no_sanitize("address", "thread"))) static void
move_interleaved(fs_series to, fs_series from, size_t length, size_t count) {
    size_t blocks = (VECTOR_BYTES - length) / (size_t)FS_MAX(to.stride, from.stride) + 1;
    size_t vectors = (count - LANES) / blocks;
    __mmask8 read = lanes_of(from, length, blocks), written = lanes_of(to, length, blocks);
    __m256i sources = _mm256_maskz_expand_epi32(
        written, _mm256_maskz_compress_epi32(read, _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7)));
#pragma GCC unroll 4
    for (size_t i = 0; i < vectors; i++) {
        __m256i data = _mm256_loadu_si256((const void *)from.address);
        _mm256_mask_storeu_epi32((void *)to.address, written,
                                 _mm256_permutexvar_epi32(sources, data));
        advance(&to, blocks);
        advance(&from, blocks);
    }
    move_blocks(to, from, length, count - vectors * blocks);
}
#endif

void fs_series_copy(fs_series to, fs_series from, size_t length, size_t count) {
#ifdef __x86_64__
    if (count >= LEAST_INTERLEAVED && is_interleaved(to, length) && is_interleaved(from, length) &&
        __builtin_cpu_supports("avx512vl")) {
        move_interleaved(to, from, length, count);
        return;
    }
#endif
    move_blocks(to, from, length, count);
}

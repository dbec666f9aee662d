#include "datatype/series.h"

#include <string.h>
#ifdef __x86_64__
#include <immintrin.h>
#endif

// Up to this length a block is moved in one or two pieces.
enum { SHORT_BYTES = 64 };
enum { GROUP_BLOCKS = 4 };

// Moves a block in one piece of `width` bytes, or in two that overlap if it is longer. With a
// constant width, a piece is a load and a store.
FS_ALWAYS_INLINE void move_block(uintptr_t to, uintptr_t from, size_t length, size_t width) {
    memcpy((void *)to, (const void *)from, width);
    if (length != width)
        memcpy((void *)(to + length - width), (const void *)(from + length - width), width);
}

// Which sides have offsets is a constant wherever these are inlined, so no loop tests it.
typedef struct {
    fs_series to, from;
    bool to_is_listed, from_is_listed;
    const fs_series_rows *rows; // one, unless the blocks are short
} sides;

FS_ALWAYS_INLINE uintptr_t block_at(const fs_series *side, bool is_listed, size_t index) {
    return side->address +
           (is_listed ? (uintptr_t)side->offsets[index] : index * (uintptr_t)side->stride);
}

FS_ALWAYS_INLINE void skip_blocks(fs_series *side, bool is_listed, size_t count) {
    if (is_listed)
        side->offsets += count;
    else
        side->address += count * (uintptr_t)side->stride;
}

// Moving the addresses on once for a `group` of blocks leaves little but loads and stores.
FS_ALWAYS_INLINE void move_groups(sides *both, size_t length, size_t groups, size_t group,
                                  size_t width) {
    for (; groups > 0; groups--) {
#pragma GCC unroll 4
        for (size_t i = 0; i < group; i++)
            move_block(block_at(&both->to, both->to_is_listed, i),
                       block_at(&both->from, both->from_is_listed, i), length, width);
        skip_blocks(&both->to, both->to_is_listed, group);
        skip_blocks(&both->from, both->from_is_listed, group);
    }
}

FS_ALWAYS_INLINE void move_pieces(sides both, size_t length, size_t count, size_t width) {
    size_t groups = count / GROUP_BLOCKS;
    for (size_t rows = both.rows->count; rows > 0; rows--) {
        sides row = both;
        move_groups(&row, length, groups, GROUP_BLOCKS, width);
        move_groups(&row, length, count - groups * GROUP_BLOCKS, 1, width);
        both.to.address += (uintptr_t)both.rows->to_stride;
        both.from.address += (uintptr_t)both.rows->from_stride;
    }
}

// One side is usually packed. Its stride is then a constant too, and costs no instruction.
FS_ALWAYS_INLINE void move_exact(sides both, size_t count, size_t width) {
    if (!both.from_is_listed && both.from.stride == (ptrdiff_t)width) {
        both.from.stride = (ptrdiff_t)width;
        move_pieces(both, width, count, width);
    } else if (!both.to_is_listed && both.to.stride == (ptrdiff_t)width) {
        both.to.stride = (ptrdiff_t)width;
        move_pieces(both, width, count, width);
    } else {
        move_pieces(both, width, count, width);
    }
}

FS_ALWAYS_INLINE void move_short(sides both, size_t length, size_t count, size_t width) {
    if (length == width)
        move_exact(both, count, width);
    else
        move_pieces(both, length, count, width);
}

FS_ALWAYS_INLINE void move_blocks(sides both, size_t length, size_t count) {
    if (length >= FS_LONG_COPY_BYTES)
        for (size_t i = 0; i < count; i++)
            fs_copy_long((void *)block_at(&both.to, both.to_is_listed, i),
                         (const void *)block_at(&both.from, both.from_is_listed, i), length);
    else if (length > SHORT_BYTES)
        move_groups(&both, length, count, 1, length);
    else if (length >= 32)
        move_short(both, length, count, 32);
    else if (length >= 16)
        move_short(both, length, count, 16);
    else if (length >= 8)
        move_short(both, length, count, 8);
    else if (length >= 4)
        move_short(both, length, count, 4);
    else if (length >= 2)
        move_short(both, length, count, 2);
    else
        move_exact(both, count, 1);
}

static const fs_series_rows one_row = {1};

static void move_strided(const fs_series *to, const fs_series *from, size_t length, size_t count,
                         const fs_series_rows *rows) {
    move_blocks((sides){*to, *from, false, false, rows}, length, count);
}

static void move_listed(const fs_series *to, const fs_series *from, size_t length, size_t count) {
    if (!from->offsets)
        move_blocks((sides){*to, *from, true, false, &one_row}, length, count);
    else if (!to->offsets)
        move_blocks((sides){*to, *from, false, true, &one_row}, length, count);
    else
        move_blocks((sides){*to, *from, true, true, &one_row}, length, count);
}

// A processor loads more words in a cycle than it stores, so packed words are stored by the vector.
// As floating-point lanes they are loaded straight into it, and keep every bit.
typedef float word __attribute__((aligned(1), may_alias));
typedef double long_word __attribute__((aligned(1), may_alias));

FS_ALWAYS_INLINE void pack_group(uintptr_t to, const uintptr_t from[GROUP_BLOCKS], size_t width) {
    typedef float words __attribute__((vector_size(16), aligned(1), may_alias));
    typedef double long_words __attribute__((vector_size(16), aligned(1), may_alias));
    if (width == sizeof(word)) {
        *(words *)to =
            (words){*(word *)from[0], *(word *)from[1], *(word *)from[2], *(word *)from[3]};
    } else {
        ((long_words *)to)[0] = (long_words){*(long_word *)from[0], *(long_word *)from[1]};
        ((long_words *)to)[1] = (long_words){*(long_word *)from[2], *(long_word *)from[3]};
    }
}

// Without the barrier, the compiler finds each address from the last, and the loads wait in line.
FS_ALWAYS_INLINE void pack_words(fs_series to, fs_series from, size_t count, size_t width) {
    size_t steps[GROUP_BLOCKS + 1];
#pragma GCC unroll 5
    for (size_t i = 0; i <= GROUP_BLOCKS; i++) {
        steps[i] = i * (size_t)from.stride;
        if (i > 0) __asm__("" : "+r"(steps[i]));
    }
#pragma GCC unroll 2
    for (size_t groups = count / GROUP_BLOCKS; groups > 0; groups--) {
        uintptr_t at = from.address;
        pack_group(to.address, (uintptr_t[]){at, at + steps[1], at + steps[2], at + steps[3]},
                   width);
        to.address += GROUP_BLOCKS * width;
        from.address += steps[GROUP_BLOCKS];
    }
    move_groups(&(sides){to, from}, width, count % GROUP_BLOCKS, 1, width);
}

#ifdef __x86_64__
// A call to the C library costs as much as the copying of a block of up to this length.
enum { MEDIUM_BYTES = 224 };

__attribute__((target("avx2"))) static void move_medium(fs_series to, fs_series from, size_t length,
                                                        size_t count) {
    size_t last = length - sizeof(__m256i);
    for (size_t i = 0; i < count; i++) {
        uintptr_t target = fs_series_at(&to, i), source = fs_series_at(&from, i);
        __m256i end = _mm256_loadu_si256((const void *)(source + last));
        for (size_t at = 0; at < last; at += sizeof end) {
            __m256i data = _mm256_loadu_si256((const void *)(source + at));
            _mm256_storeu_si256((void *)(target + at), data);
        }
        _mm256_storeu_si256((void *)(target + last), end);
    }
}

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
        to.address += blocks * (size_t)to.stride;
        from.address += blocks * (size_t)from.stride;
    }
    move_strided(&to, &from, length, count - vectors * blocks, &one_row);
}
#endif

void fs_series_copy(const fs_series *to, const fs_series *from, size_t length, size_t count) {
#ifdef __x86_64__
    if (length > SHORT_BYTES && length <= MEDIUM_BYTES && __builtin_cpu_supports("avx2")) {
        move_medium(*to, *from, length, count);
        return;
    }
#endif
    if (to->offsets || from->offsets) {
        move_listed(to, from, length, count);
        return;
    }
#ifdef __x86_64__
    if (count >= LEAST_INTERLEAVED && is_interleaved(*to, length) &&
        is_interleaved(*from, length) && __builtin_cpu_supports("avx512vl")) {
        move_interleaved(*to, *from, length, count);
        return;
    }
#endif
    bool is_packed = to->stride == (ptrdiff_t)length;
    if (is_packed && length == sizeof(word))
        pack_words(*to, *from, count, sizeof(word));
    else if (is_packed && length == sizeof(long_word))
        pack_words(*to, *from, count, sizeof(long_word));
    else
        move_strided(to, from, length, count, &one_row);
}

bool fs_series_try_rows(const fs_series *to, const fs_series *from, size_t length, size_t count,
                        const fs_series_rows *rows) {
    enum { SHORT_ROW_BLOCKS = 63 }; // longer rows repay a call each, and may have a better kernel
    if (to->offsets || from->offsets || length > SHORT_BYTES || count > SHORT_ROW_BLOCKS)
        return false;
    move_strided(to, from, length, count, rows);
    return true;
}

// From one to three, with no branch to mispredict.
FS_ALWAYS_INLINE void move_few_bytes(uintptr_t to, uintptr_t from, size_t length) {
    move_block(to, from, 1, 1);
    move_block(to + length / 2, from + length / 2, 1, 1);
    move_block(to + length - 1, from + length - 1, 1, 1);
}

void fs_series_copy_unequal(const fs_series *to, const fs_series *from, const ptrdiff_t *starts,
                            size_t count) {
    fs_series targets = *to, sources = *from;
    for (size_t i = 0; i < count; i++) {
        uintptr_t target = block_at(&targets, true, i), source = block_at(&sources, true, i);
        size_t length = (size_t)(starts[i + 1] - starts[i]);
        if (length > SHORT_BYTES)
            fs_copy((void *)target, (const void *)source, length);
        else if (length > 32)
            move_block(target, source, length, 32);
        else if (length > 16)
            move_block(target, source, length, 16);
        else if (length >= 8)
            move_block(target, source, length, 8);
        else if (length >= 4)
            move_block(target, source, length, 4);
        else
            move_few_bytes(target, source, length);
    }
}

// The kernels. Each is a plain loop that the compiler vectorises; src/rules.mk asks it to.
#include "datatype/arithmetic.h"

#include <string.h>

// ---- Elements, as they lie in a packed stream: at any address, and with no padding.

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a type
#define NUMBER(name, type) typedef type __attribute__((aligned(1), may_alias)) name
#define COUPLE(name, first_type, second_type)                                                      \
    typedef struct __attribute__((packed, may_alias)) {                                            \
        first_type first;                                                                          \
        second_type second;                                                                        \
    } name

NUMBER(i8, int8_t);
NUMBER(i16, int16_t);
NUMBER(i32, int32_t);
NUMBER(i64, int64_t);
NUMBER(i128, fs_int128);
NUMBER(u8, uint8_t);
NUMBER(u16, uint16_t);
NUMBER(u32, uint32_t);
NUMBER(u64, uint64_t);
NUMBER(u128, fs_uint128);
NUMBER(f32, float);
NUMBER(f64, double);
NUMBER(flong, long double);
NUMBER(f128, fs_quad);
COUPLE(f32_f32, float, float);
COUPLE(f64_f64, double, double);
COUPLE(flong_flong, long double, long double);
COUPLE(f128_f128, fs_quad, fs_quad);
COUPLE(i16_i32, int16_t, int32_t);
COUPLE(i32_i32, int32_t, int32_t);
COUPLE(i64_i32, int64_t, int32_t);
COUPLE(f32_i32, float, int32_t);
COUPLE(f64_i32, double, int32_t);
COUPLE(flong_i32, long double, int32_t);

// ---- Operations: `a` is from the input, `b` from the array that is updated.

#define OP_sum(type, a, b) (type)((a) + (b))
#define OP_prod(type, a, b) (type)(1U * (a) * (b)) // unsigned short would overflow as an int
#define OP_min(type, a, b) (type)((a) < (b) ? (a) : (b))
#define OP_max(type, a, b) (type)((a) > (b) ? (a) : (b))
#define OP_band(type, a, b) (type)((a) & (b))
#define OP_bor(type, a, b) (type)((a) | (b))
#define OP_bxor(type, a, b) (type)((a) ^ (b))
#define OP_land(type, a, b) (type)(((a) != 0) & ((b) != 0))
#define OP_lor(type, a, b) (type)(((a) | (b)) != 0)
#define OP_lxor(type, a, b) (type)(((a) != 0) ^ ((b) != 0))
#define OP_complex_sum(type, a, b) ((type){(a).first + (b).first, (a).second + (b).second})
#define OP_complex_prod(type, a, b)                                                                \
    ((type){(a).first * (b).first - (a).second * (b).second,                                       \
            (a).first * (b).second + (a).second * (b).first})
#define WINS_TIE(a, b) ((a).first == (b).first && (a).second < (b).second)
#define OP_minloc(type, a, b) ((a).first < (b).first || WINS_TIE(a, b) ? (a) : (b))
#define OP_maxloc(type, a, b) ((a).first > (b).first || WINS_TIE(a, b) ? (a) : (b))

// ---- Kernels. PLAIN and VECTOR define op_type and op_type_series.

#define PARAMETERS void *restrict inout, const void *restrict in, size_t count
#define RANGE(op, type, first, count)                                                              \
    for (size_t i = 0; i < (count); i++) {                                                         \
        const type a = ((const type *)in)[(first) + i], b = ((const type *)inout)[(first) + i];    \
        ((type *)inout)[(first) + i] = OP_##op(type, a, b);                                        \
    }
#define LOOP(op, type, count) RANGE(op, type, 0, count)

// A short block cannot repay a vectorised loop's start and end, so it goes in pieces of a fixed
// size.
#define PIECE(type) FS_MAX(16 / sizeof(type), 1)
#define BY_PIECES(op, type, count)                                                                 \
    size_t rest = (count) % PIECE(type), whole = (count)-rest;                                     \
    for (size_t first = 0; first < whole; first += PIECE(type))                                    \
        RANGE(op, type, first, PIECE(type))                                                        \
    RANGE(op, type, whole, rest)

#define SERIES(op, type)                                                                           \
    FS_ALWAYS_INLINE void op##_##type##_block(PARAMETERS) { BY_PIECES(op, type, count) }           \
    static void op##_##type##_series(const fs_series *inout, const fs_series *in, size_t elements, \
                                     size_t count) {                                               \
        FOR_EACH_BLOCK(op##_##type##_block, elements)                                              \
    }
#define FOR_EACH_BLOCK(function, elements)                                                         \
    const fs_series to = *inout, from = {in->address, in->stride};                                 \
    for (size_t i = 0; (elements) == 1 && i < count; i++)                                          \
        function((void *)fs_series_at(&to, i), (const void *)fs_series_at(&from, i), 1);           \
    for (size_t i = 0; (elements) > 1 && i < count; i++)                                           \
        function((void *)fs_series_at(&to, i), (const void *)fs_series_at(&from, i), elements);

#define PLAIN(op, type)                                                                            \
    SERIES(op, type)                                                                               \
    static void op##_##type(PARAMETERS) { LOOP(op, type, count) }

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

// A vector that straddles two cache lines takes two stores. So the elements before a long array's
// first whole line go apart.
static FS_NOINLINE void run_in_two(fs_kernel *kernel, PARAMETERS, size_t size) {
    size_t head = -(uintptr_t)inout % FS_CACHE_LINE / size;
    kernel(inout, in, head);
    kernel((char *)inout + head * size, (const char *)in + head * size, count - head);
}

FS_ALWAYS_INLINE void run_aligned(fs_kernel *kernel, PARAMETERS, size_t size) {
    enum { LONG_BYTES = 2048 };
    if (count * size >= LONG_BYTES && (uintptr_t)inout % FS_CACHE_LINE != 0)
        run_in_two(kernel, inout, in, count, size);
    else
        kernel(inout, in, count);
}

#define VARIANT(op, type, suffix, features)                                                        \
    FS_NOINLINE __attribute__((target(features))) static void op##_##type##_##suffix(PARAMETERS) { \
        _Pragma("GCC unroll 2") LOOP(op, type, count)                                              \
    }
#define VECTOR(op, type)                                                                           \
    SERIES(op, type)                                                                               \
    VARIANT(op, type, avx512, "avx512bw,avx512dq,avx512vl")                                        \
    VARIANT(op, type, avx2, "avx2")                                                                \
    VARIANT(op, type, sse2, "sse2")                                                                \
    static void op##_##type(PARAMETERS) {                                                          \
        if (FS_LIKELY(count == 1)) {                                                               \
            LOOP(op, type, 1)                                                                      \
            return;                                                                                \
        }                                                                                          \
        fs_kernel *variant = suits_512_bits(count * sizeof(type)) ? op##_##type##_avx512           \
                             : __builtin_cpu_supports("avx2")     ? op##_##type##_avx2             \
                                                                  : op##_##type##_sse2;                \
        run_aligned(variant, inout, in, count, sizeof(type));                                      \
    }
#else
#define VECTOR PLAIN
#endif

#define REPLACE(bytes)                                                                             \
    static void replace_##bytes(PARAMETERS) {                                                      \
        if (FS_LIKELY(count == 1))                                                                 \
            memcpy(inout, in, bytes);                                                              \
        else                                                                                       \
            fs_copy(inout, in, (bytes)*count);                                                     \
    }

static void no_op(FS_UNUSED void *restrict inout, FS_UNUSED const void *restrict in,
                  FS_UNUSED size_t count) {}

// clang-format off
#define ORDER(KERNEL, type) KERNEL(min, type) KERNEL(max, type)
#define REAL(KERNEL, type) KERNEL(sum, type) KERNEL(prod, type) ORDER(KERNEL, type)
#define COMPLEX(KERNEL, type) KERNEL(complex_sum, type) KERNEL(complex_prod, type)
#define LOCATION(type) PLAIN(minloc, type) PLAIN(maxloc, type)
// Signed integers use these too: the bits are the same, and overflow wraps.
#define MODULAR(KERNEL, type)                                                                      \
    KERNEL(sum, type) KERNEL(prod, type) KERNEL(band, type) KERNEL(bor, type) KERNEL(bxor, type)   \
    KERNEL(land, type) KERNEL(lor, type) KERNEL(lxor, type)

REPLACE(1) REPLACE(2) REPLACE(4) REPLACE(6) REPLACE(8) REPLACE(12) REPLACE(16) REPLACE(20)
REPLACE(32)
MODULAR(VECTOR, u8) MODULAR(VECTOR, u16) MODULAR(VECTOR, u32) MODULAR(VECTOR, u64)
MODULAR(PLAIN, u128)
ORDER(VECTOR, u8) ORDER(VECTOR, u16) ORDER(VECTOR, u32) ORDER(VECTOR, u64)
ORDER(VECTOR, i8) ORDER(VECTOR, i16) ORDER(VECTOR, i32) ORDER(VECTOR, i64) ORDER(PLAIN, i128)
REAL(VECTOR, f32) REAL(VECTOR, f64) REAL(PLAIN, flong) REAL(PLAIN, f128)
COMPLEX(VECTOR, f32_f32) COMPLEX(VECTOR, f64_f64)
COMPLEX(PLAIN, flong_flong) COMPLEX(PLAIN, f128_f128)
LOCATION(i16_i32) LOCATION(i32_i32) LOCATION(i64_i32) LOCATION(f32_i32) LOCATION(f64_i32)
LOCATION(flong_i32) LOCATION(f32_f32) LOCATION(f64_f64)

// ---- Which operations each arithmetic allows.

#define BOTH(OP, op, type) [FS_OP_##OP] = {op##_##type, op##_##type##_series}
#define MOVES(bytes) [FS_OP_REPLACE] = {replace_##bytes}, [FS_OP_NO_OP] = {no_op}
#define SUMS(type) BOTH(SUM, sum, type), BOTH(PROD, prod, type)
#define ORDERS(type) BOTH(MIN, min, type), BOTH(MAX, max, type)
#define BITS(type) BOTH(BAND, band, type), BOTH(BOR, bor, type), BOTH(BXOR, bxor, type)
#define LOGIC(type) BOTH(LAND, land, type), BOTH(LOR, lor, type), BOTH(LXOR, lxor, type)
#define COMPLEX_SUMS(type) BOTH(SUM, complex_sum, type), BOTH(PROD, complex_prod, type)
#define LOCATIONS(type) BOTH(MINLOC, minloc, type), BOTH(MAXLOC, maxloc, type)
#define INTEGERS(type, modular) ORDERS(type), SUMS(modular), BITS(modular), LOGIC(modular)

// Half precision computes only where the compiler has it.
#ifdef __FLT16_MAX__
NUMBER(f16, _Float16);
COUPLE(f16_f16, _Float16, _Float16);
REAL(PLAIN, f16) COMPLEX(PLAIN, f16_f16)
#define HALF_OPERATIONS SUMS(f16), ORDERS(f16)
#define HALF_COMPLEX_OPERATIONS COMPLEX_SUMS(f16_f16)
#else
#define HALF_OPERATIONS
#define HALF_COMPLEX_OPERATIONS
#endif

const fs_kernels_of_op fs_kernels[FS_ARITHMETICS][FS_OPS] = {
    [FS_AS_INT8] = {MOVES(1), INTEGERS(i8, u8)},
    [FS_AS_INT16] = {MOVES(2), INTEGERS(i16, u16)},
    [FS_AS_INT32] = {MOVES(4), INTEGERS(i32, u32)},
    [FS_AS_INT64] = {MOVES(8), INTEGERS(i64, u64)},
    [FS_AS_INT128] = {MOVES(16), INTEGERS(i128, u128)},
    [FS_AS_UINT8] = {MOVES(1), INTEGERS(u8, u8)},
    [FS_AS_UINT16] = {MOVES(2), INTEGERS(u16, u16)},
    [FS_AS_UINT32] = {MOVES(4), INTEGERS(u32, u32)},
    [FS_AS_UINT64] = {MOVES(8), INTEGERS(u64, u64)},
    [FS_AS_LOGICAL8] = {MOVES(1), LOGIC(u8)},
    [FS_AS_LOGICAL16] = {MOVES(2), LOGIC(u16)},
    [FS_AS_LOGICAL32] = {MOVES(4), LOGIC(u32)},
    [FS_AS_LOGICAL64] = {MOVES(8), LOGIC(u64)},
    [FS_AS_LOGICAL128] = {MOVES(16), LOGIC(u128)},
    [FS_AS_BYTE] = {MOVES(1), BITS(u8)},
    [FS_AS_OPAQUE8] = {MOVES(1)},
    [FS_AS_OPAQUE32] = {MOVES(4)},
    [FS_AS_HALF] = {MOVES(2), HALF_OPERATIONS},
    [FS_AS_FLOAT] = {MOVES(4), SUMS(f32), ORDERS(f32)},
    [FS_AS_DOUBLE] = {MOVES(8), SUMS(f64), ORDERS(f64)},
    [FS_AS_LONG_DOUBLE] = {MOVES(16), SUMS(flong), ORDERS(flong)},
    [FS_AS_QUAD] = {MOVES(16), SUMS(f128), ORDERS(f128)},
    [FS_AS_HALF_COMPLEX] = {MOVES(4), HALF_COMPLEX_OPERATIONS},
    [FS_AS_FLOAT_COMPLEX] = {MOVES(8), COMPLEX_SUMS(f32_f32)},
    [FS_AS_DOUBLE_COMPLEX] = {MOVES(16), COMPLEX_SUMS(f64_f64)},
    [FS_AS_LONG_DOUBLE_COMPLEX] = {MOVES(32), COMPLEX_SUMS(flong_flong)},
    [FS_AS_QUAD_COMPLEX] = {MOVES(32), COMPLEX_SUMS(f128_f128)},
    [FS_AS_SHORT_INT] = {MOVES(6), LOCATIONS(i16_i32)},
    [FS_AS_INT_INT] = {MOVES(8), LOCATIONS(i32_i32)},
    [FS_AS_LONG_INT] = {MOVES(12), LOCATIONS(i64_i32)},
    [FS_AS_FLOAT_INT] = {MOVES(8), LOCATIONS(f32_i32)},
    [FS_AS_DOUBLE_INT] = {MOVES(12), LOCATIONS(f64_i32)},
    [FS_AS_LONG_DOUBLE_INT] = {MOVES(20), LOCATIONS(flong_i32)},
    [FS_AS_FLOAT_FLOAT] = {MOVES(8), LOCATIONS(f32_f32)},
    [FS_AS_DOUBLE_DOUBLE] = {MOVES(16), LOCATIONS(f64_f64)},
};
// clang-format on

const char *fs_op_name(unsigned op) {
#define NAMED(name) [FS_OP_##name] = "MPI_" #name
    static const char *const names[FS_OPS] = {
        NAMED(SUM),    NAMED(MIN),    NAMED(MAX),     NAMED(PROD),  NAMED(BAND),
        NAMED(BOR),    NAMED(BXOR),   NAMED(LAND),    NAMED(LOR),   NAMED(LXOR),
        NAMED(MINLOC), NAMED(MAXLOC), NAMED(REPLACE), NAMED(NO_OP),
    };
    return op < FS_OPS ? names[op] : NULL;
}

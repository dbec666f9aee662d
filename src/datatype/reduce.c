// The arithmetic of the predefined operations, and a kernel for each type that allows it.
#include "datatype/arithmetic.h"
#include "datatype/reduce_loops.h"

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

// ---- Kernels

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

#define BOTH(OP, op, type) [FS_OP_##OP] = {op##_##type, op##_##type##_series, op##_##type##_unequal}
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

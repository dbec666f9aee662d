// Every kernel against scalar arithmetic, at random lengths and alignments.
#include "datatype/arithmetic.h"
#include "unit.h"

// An array of LONG_BYTES takes the widest instructions.
enum {
    SHORT_COUNT = 150,
    LONG_BYTES = 33000,
    ELEMENT_MAX = 32,
    PAGE_BYTES = 4096,
    BYTES_MAX = 10 * PAGE_BYTES
};

static uint64_t seed;

// One or two numbers: an element's value and its imaginary part or index. Integers use all their
// bits. Reals are small whole numbers, on which every format computes exactly.
typedef struct {
    fs_int128 first, second;
} element;

// Stores *value as a number of this arithmetic, or loads it.
static void transfer(fs_arithmetic arithmetic, size_t size, void *place, fs_int128 *value,
                     bool store) {
#define VIA(whole, type)                                                                           \
    {                                                                                              \
        type number = (type)(whole)*value;                                                         \
        memcpy(store ? place : (void *)&number, store ? (void *)&number : place, sizeof number);   \
        *value = (whole)number;                                                                    \
        return;                                                                                    \
    }
#define AS(type) VIA(fs_int128, type)
// Converting 128 bits needs all of a long double's precision, which valgrind does not emulate.
#define AS_REAL(type) VIA(int, type)
    bool is_unsigned = arithmetic >= FS_AS_UINT8 && arithmetic <= FS_AS_UINT64;
#ifdef __FLT16_MAX__
    if (arithmetic == FS_AS_HALF) AS_REAL(_Float16)
#endif
    if (arithmetic == FS_AS_FLOAT) AS_REAL(float)
    if (arithmetic == FS_AS_DOUBLE) AS_REAL(double)
    if (arithmetic == FS_AS_LONG_DOUBLE) AS_REAL(long double)
    if (arithmetic == FS_AS_QUAD) AS_REAL(fs_quad)
    if (size == 1 && is_unsigned) AS(uint8_t)
    if (size == 1) AS(int8_t) // NOLINT(bugprone-signed-char-misuse): it is a number
    if (size == 2 && is_unsigned) AS(uint16_t)
    if (size == 2) AS(int16_t)
    if (size == 4 && is_unsigned) AS(uint32_t)
    if (size == 4) AS(int32_t)
    if (size == 8 && is_unsigned) AS(uint64_t)
    if (size == 8) AS(int64_t)
    AS(fs_int128)
}

static bool is_complex(const fs_datatype *type) {
    return fs_arithmetic_between(type, FS_AS_HALF_COMPLEX, FS_AS_QUAD_COMPLEX);
}

static void transfer_element(const fs_datatype *type, char *place, element *value, bool store) {
    const fs_datatype *first = type->parts ? type->parts[0].type : type;
    const fs_datatype *second = type->parts ? type->parts[1].type : type;
    int to_real = is_complex(type) ? FS_AS_HALF - FS_AS_HALF_COMPLEX : 0;
    size_t size = is_complex(type) ? type->size / 2 : first->size;
    transfer(fs_arithmetic_of[first->index] + to_real, size, place, &value->first, store);
    if (size == type->size) return;
    transfer(fs_arithmetic_of[second->index] + to_real, type->size - size, place + size,
             &value->second, store);
}

static element random_element(const fs_datatype *type) {
    if (!fs_datatype_is_comparable(type))
        return (element){(int)(test_random(&seed) % 15) - 7, (int)(test_random(&seed) % 15) - 7};
    fs_uint128 bits = (fs_uint128)test_random(&seed) << 64;
    bits |= test_random(&seed);
    return (element){test_random(&seed) % 4 ? (fs_int128)bits : 0, 0};
}

static element apply(unsigned op, bool complex, element a, element b) {
    fs_uint128 x = a.first, y = b.first;
    switch (op) {
    case FS_OP_SUM: return (element){(fs_int128)(x + y), a.second + b.second};
    case FS_OP_PROD:
        if (!complex) return (element){(fs_int128)(x * y), 0};
        return (element){a.first * b.first - a.second * b.second,
                         a.first * b.second + a.second * b.first};
    case FS_OP_MIN: return a.first < b.first ? a : b;
    case FS_OP_MAX: return a.first > b.first ? a : b;
    case FS_OP_BAND: return (element){(fs_int128)(x & y), 0};
    case FS_OP_BOR: return (element){(fs_int128)(x | y), 0};
    case FS_OP_BXOR: return (element){(fs_int128)(x ^ y), 0};
    case FS_OP_LAND: return (element){x && y, 0};
    case FS_OP_LOR: return (element){x || y, 0};
    case FS_OP_LXOR: return (element){!x != !y, 0};
    case FS_OP_MINLOC:
    case FS_OP_MAXLOC:
        if (x == y) return (element){a.first, FS_MIN(a.second, b.second)};
        return (a.first < b.first) == (op == FS_OP_MINLOC) ? a : b;
    case FS_OP_REPLACE: return a;
    default: return b;
    }
}

static _Alignas(PAGE_BYTES) char operands[BYTES_MAX], targets[BYTES_MAX];
static element expected[LONG_BYTES + 1];

// Fills in `count` elements of a block that starts with the `first`, and one more that must not
// change.
static void prepare_block(unsigned op, const fs_datatype *type, char *inout, char *in, size_t first,
                          size_t count) {
    for (size_t i = first; i <= first + count; i++) {
        char scratch[ELEMENT_MAX];
        element a = random_element(type), b = random_element(type);
        transfer_element(type, in + i * type->size, &a, true);
        transfer_element(type, inout + i * type->size, &b, true);
        expected[i] = apply(i < first + count ? op : FS_OP_NO_OP, is_complex(type), a, b);
        transfer_element(type, scratch, &expected[i], true);
    }
}

static void check_results(unsigned op, const fs_datatype *type, char *inout, size_t count) {
    for (size_t i = 0; i < count; i++) {
        element got = {0, expected[i].second};
        transfer_element(type, inout + i * type->size, &got, false);
        if (got.first != expected[i].first || got.second != expected[i].second)
            fail_msg("%s on %s: element %zu of %zu", fs_op_name(op), fs_datatype_name(type), i,
                     count);
    }
}

// `lead` is how far the target lies past the operand, within their pages.
static void check_array(unsigned op, const fs_datatype *type, size_t count, size_t lead) {
    size_t start = test_random(&seed) % FS_CACHE_LINE;
    char *in = operands + start, *inout = targets + start + lead;
    prepare_block(op, type, inout, in, 0, count);
    fs_kernel_for(op, type->index)(inout, in, count);
    check_results(op, type, inout, count + 1);
}

static void check_arrays(unsigned op, const fs_datatype *type) {
    for (size_t round = 0; round < 8; round++)
        check_array(op, type, round < 3 ? round : test_random(&seed) % SHORT_COUNT,
                    test_random(&seed) % 16);
    size_t count = (LONG_BYTES - test_random(&seed) % FS_CACHE_LINE) / type->size;
    check_array(op, type, count, 1 + test_random(&seed) % FS_CACHE_LINE); // prefetches
    check_array(op, type, count, PAGE_BYTES / 2 + test_random(&seed) % FS_CACHE_LINE);
}

static void check_series(unsigned op, const fs_datatype *type) {
    enum { BLOCKS_MAX = 5 };
    fs_series_kernel *kernel = fs_kernels[fs_arithmetic_of[type->index]][op].on_series;
    for (size_t count = 1; kernel && count * type->size < FS_SERIES_BLOCK_BYTES; count++) {
        char *in = operands + test_random(&seed) % 16, *inout = targets + test_random(&seed) % 16;
        size_t blocks = 1 + test_random(&seed) % BLOCKS_MAX;
        ptrdiff_t stride = (ptrdiff_t)((count + 1) * type->size), offsets[BLOCKS_MAX];
        for (size_t i = 0; i < blocks; i++) {
            prepare_block(op, type, inout, in, i * (count + 1), count);
            offsets[i] = (ptrdiff_t)i * stride;
        }
        kernel(test_random(&seed) % 2 ? &(fs_series){(uintptr_t)inout, stride}
                                      : &(fs_series){(uintptr_t)inout, 0, offsets},
               &(fs_series){(uintptr_t)in, stride}, count, blocks);
        check_results(op, type, inout, blocks * (count + 1));
    }
}

// Each block is followed by a gap of one element, which the packed operands do not have.
static void check_unequal(unsigned op, const fs_datatype *type) {
    enum { BLOCKS = 3 };
    static char packed[BYTES_MAX];
    fs_unequal_kernel *kernel = fs_kernels[fs_arithmetic_of[type->index]][op].on_unequal;
    for (size_t most = 1; kernel && most * type->size <= FS_SERIES_BLOCK_BYTES; most++) {
        char *in = packed + test_random(&seed) % 16, *inout = targets + test_random(&seed) % 16;
        ptrdiff_t offsets[BLOCKS], starts[BLOCKS + 1] = {7};
        size_t first = 0;
        for (size_t i = 0; i < BLOCKS; i++) {
            size_t count = i == 1 ? most : 1 + test_random(&seed) % most;
            prepare_block(op, type, inout, operands, first, count);
            offsets[i] = (ptrdiff_t)(first * type->size);
            starts[i + 1] = starts[i] + (ptrdiff_t)(count * type->size);
            memcpy(in + (starts[i] - starts[0]), operands + offsets[i], count * type->size);
            first += count + 1;
        }
        kernel(&(fs_series){(uintptr_t)inout, 0, offsets}, in, starts, BLOCKS);
        check_results(op, type, inout, first);
    }
}

static void for_each_kernel(void (*check)(unsigned op, const fs_datatype *type)) {
    seed = test_setting("TEST_SEED", 1);
    for (size_t index = 0; index < FS_PREDEFINED_TYPES; index++)
        for (unsigned op = 0; op < FS_OPS; op++)
            if (fs_kernel_for(op, index)) check(op, &fs_predefined_types[index]);
}

static void arrays_match_scalar_arithmetic(FS_UNUSED void **state) {
    for_each_kernel(check_arrays);
}

static void series_match_scalar_arithmetic(FS_UNUSED void **state) {
    for_each_kernel(check_series);
}

static void unequal_blocks_match_scalar_arithmetic(FS_UNUSED void **state) {
    for_each_kernel(check_unequal);
}

static void types_allow_the_right_operations(FS_UNUSED void **state) {
    enum {
        MOVES = 1 << FS_OP_REPLACE | 1 << FS_OP_NO_OP,
        SUMS = 1 << FS_OP_SUM | 1 << FS_OP_PROD,
        ORDER = 1 << FS_OP_MIN | 1 << FS_OP_MAX,
        BITS = 7 << FS_OP_BAND,
        LOGIC = 7 << FS_OP_LAND,
        PLACES = 3 << FS_OP_MINLOC,
    };
    static const struct {
        MPI_Datatype type;
        unsigned ops;
    } cases[] = {{MPI_INT, SUMS | ORDER | BITS | LOGIC},
                 {MPI_CHAR, SUMS | ORDER | BITS | LOGIC},
                 {MPI_LONG_DOUBLE, SUMS | ORDER},
                 {MPI_REAL16, SUMS | ORDER},
                 {MPI_DOUBLE_COMPLEX, SUMS},
                 {MPI_C_BOOL, LOGIC},
                 {MPI_LOGICAL, LOGIC},
                 {MPI_BYTE, BITS},
                 {MPI_SHORT_INT, PLACES},
                 {MPI_2REAL, PLACES},
                 {MPI_WCHAR, 0}};
    for (size_t i = 0; i < LENGTH(cases); i++)
        for (unsigned op = 0; op < FS_OPS; op++)
            assert_int_equal(fs_kernel_for(op, FS_TYPE(cases[i].type)->index) != NULL,
                             (cases[i].ops | MOVES) >> op & 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(arrays_match_scalar_arithmetic),
                                       cmocka_unit_test(series_match_scalar_arithmetic),
                                       cmocka_unit_test(unequal_blocks_match_scalar_arithmetic),
                                       cmocka_unit_test(types_allow_the_right_operations)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

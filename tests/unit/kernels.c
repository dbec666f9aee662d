// Every kernel against scalar arithmetic, at random lengths and alignments.
#include "datatype/arithmetic.h"
#include "unit.h"

// An array of LONG_BYTES takes the widest instructions.
enum {
    SHORT_COUNT = 150,
    LONG_BYTES = 33000,
    ELEMENT_MAX = 32,
    BYTES_MAX = LONG_BYTES + 2 * ELEMENT_MAX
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

static void check_kernel(unsigned op, const fs_datatype *type, size_t count) {
    char in[BYTES_MAX] = {0}, inout[BYTES_MAX] = {0}, scratch[ELEMENT_MAX];
    size_t in_at = test_random(&seed) % 16, inout_at = test_random(&seed) % 16;
    static element expected[LONG_BYTES + 1];
    for (size_t i = 0; i <= count; i++) { // the last one must not change
        element a = random_element(type), b = random_element(type);
        transfer_element(type, in + in_at + i * type->size, &a, true);
        transfer_element(type, inout + inout_at + i * type->size, &b, true);
        expected[i] = apply(i < count ? op : FS_OP_NO_OP, is_complex(type), a, b);
        transfer_element(type, scratch, &expected[i], true);
    }
    fs_kernel_for(op, type->index)(inout + inout_at, in + in_at, count);
    for (size_t i = 0; i <= count; i++) {
        element got = {0, expected[i].second};
        transfer_element(type, inout + inout_at + i * type->size, &got, false);
        if (got.first != expected[i].first || got.second != expected[i].second)
            fail_msg("%s on %s: element %zu of %zu", fs_op_name(op), fs_datatype_name(type), i,
                     count);
    }
}

static void kernels_match_scalar_arithmetic(FS_UNUSED void **state) {
    seed = test_setting("TEST_SEED", 1);
    for (size_t index = 0; index < FS_PREDEFINED_TYPES; index++) {
        for (unsigned op = 0; op < FS_OPS; op++) {
            if (!fs_kernel_for(op, index)) continue;
            for (size_t round = 0; round < 8; round++)
                check_kernel(op, &fs_predefined_types[index],
                             round < 3 ? round : test_random(&seed) % SHORT_COUNT);
            check_kernel(op, &fs_predefined_types[index],
                         LONG_BYTES / fs_predefined_types[index].size);
        }
    }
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
    const struct CMUnitTest tests[] = {cmocka_unit_test(kernels_match_scalar_arithmetic),
                                       cmocka_unit_test(types_allow_the_right_operations)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

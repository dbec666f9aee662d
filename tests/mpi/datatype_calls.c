// ranks: 1
// Decoding, packing, limits and errors of datatypes. unit/type_maps checks the maps themselves.
#include "check.h"

#include <limits.h>

static void contents_outlive_their_handles(void) {
    MPI_Datatype vector, outer, types[2];
    MPI_Type_vector(3, 2, 5, MPI_INT, &vector);
    MPI_Type_create_struct(2, (int[]){1, 4}, (MPI_Aint[]){8, 100},
                           (MPI_Datatype[]){vector, MPI_CHAR}, &outer);
    MPI_Type_free(&vector);

    int ints[3], int_count, address_count, type_count, combiner;
    MPI_Aint addresses[2];
    MPI_Type_get_envelope(outer, &int_count, &address_count, &type_count, &combiner);
    CHECK(int_count == 3 && address_count == 2 && type_count == 2 &&
          combiner == MPI_COMBINER_STRUCT);
    CHECK_ERROR(MPI_Type_get_contents(outer, 2, 2, 2, ints, addresses, types), MPI_ERR_ARG);
    MPI_Type_get_contents(outer, 3, 2, 2, ints, addresses, types);
    CHECK(ints[0] == 2 && ints[2] == 4 && addresses[1] == 100 && types[1] == MPI_CHAR);
    MPI_Type_free(&outer);
    vector = types[0];
    MPI_Type_get_contents(vector, 3, 0, 1, ints, NULL, types);
    CHECK(ints[0] == 3 && ints[1] == 2 && ints[2] == 5 && types[0] == MPI_INT);
    MPI_Type_free(&vector);
}

static void large_counts(void) {
    const MPI_Count huge = (MPI_Count)1 << 40;
    MPI_Datatype type, other;
    MPI_Count size, counts[4], larges[3];
    int small, combiner;
    MPI_Type_vector_c(huge, 1, 2, MPI_DOUBLE, &type);
    MPI_Type_size(type, &small);
    MPI_Type_size_c(type, &size);
    CHECK(small == MPI_UNDEFINED && size == 8 * huge);
    CHECK_ERROR(MPI_Type_get_envelope(type, &small, &small, &small, &combiner), MPI_ERR_TYPE);
    MPI_Type_get_envelope_c(type, &counts[0], &counts[1], &counts[2], &counts[3], &combiner);
    CHECK(counts[0] == 0 && counts[1] == 0 && counts[2] == 3 && counts[3] == 1);
    MPI_Type_get_contents_c(type, 0, 0, 3, 1, NULL, NULL, larges, &other);
    CHECK(larges[0] == huge && larges[2] == 2 && other == MPI_DOUBLE);

    CHECK_ERROR(MPI_Type_contiguous_c(huge, type, &other), MPI_ERR_VALUE_TOO_LARGE);
    CHECK_ERROR(MPI_Type_create_hvector(3, 1, INT64_MAX, MPI_INT, &other), MPI_ERR_VALUE_TOO_LARGE);
    MPI_Type_commit(&type);
    CHECK_ERROR(MPI_Pack_size(INT_MAX, type, MPI_COMM_SELF, &small), MPI_ERR_COUNT);
    MPI_Type_free(&type);
}

static void nesting_is_limited(void) {
    MPI_Datatype type, deeper;
    int depth = 1, status;
    MPI_Type_dup(MPI_INT, &type);
    for (; (status = MPI_Type_contiguous(1, type, &deeper)) == MPI_SUCCESS; depth++) {
        MPI_Type_free(&type);
        type = deeper;
    }
    CHECK_ERROR(status, MPI_ERR_TYPE);
    CHECK_EQUAL(depth, 256);
    MPI_Type_free(&type);
}

static void packing(void) {
    int from[4] = {1, 2, 3, 4}, to[4] = {0}, position = 0;
    char packed[8];
    MPI_Datatype type;
    MPI_Type_vector(2, 1, 2, MPI_INT, &type);
    CHECK_ERROR(MPI_Pack(from, 1, type, packed, 8, &position, MPI_COMM_SELF), MPI_ERR_TYPE);
    MPI_Type_commit(&type);
    CHECK_ERROR(MPI_Pack(from, 1, type, packed, 7, &position, MPI_COMM_SELF), MPI_ERR_TRUNCATE);
    CHECK_ERROR(MPI_Pack(NULL, 1, type, packed, 8, &position, MPI_COMM_SELF), MPI_ERR_BUFFER);
    MPI_Pack(from, 1, type, packed, 8, &position, MPI_COMM_SELF);
    CHECK_EQUAL(position, 8);
    MPI_Type_free(&type);

    MPI_Aint address;
    MPI_Get_address(&to[1], &address);
    MPI_Type_create_hindexed_block(1, 2, &address, MPI_INT, &type);
    MPI_Type_commit(&type);
    MPI_Unpack(packed, 8, &(int){0}, MPI_BOTTOM, 1, type, MPI_COMM_SELF);
    CHECK(to[0] == 0 && to[1] == 1 && to[2] == 3 && to[3] == 0);
    MPI_Type_free(&type);
}

static void external32(void) {
    typedef struct {
        long whole;
        float complex_parts[2];
        long double real;
    } record;
    static const unsigned char expected[28] = {0xff, 0xff, 0xff, 0xfe, 0x3f, 0x80, 0,   0,
                                               0xc0, 0,    0,    0,    0x3f, 0xff, 0x80};
    record from = {-2, {1, -2}, 1.5L}, to = {0};
    unsigned char packed[28];
    MPI_Datatype type;
    MPI_Aint position = 0, size;
    MPI_Type_create_struct(3, (int[]){1, 1, 1}, (MPI_Aint[]){0, 8, 16},
                           (MPI_Datatype[]){MPI_LONG, MPI_C_COMPLEX, MPI_LONG_DOUBLE}, &type);
    MPI_Type_commit(&type);
    MPI_Pack_external_size("external32", 1, type, &size);
    CHECK_EQUAL(size, sizeof packed);
    MPI_Pack_external("external32", &from, 1, type, packed, size, &position);
    CHECK(position == size && memcmp(packed, expected, sizeof packed) == 0);
    MPI_Unpack_external("external32", packed, size, &(MPI_Aint){0}, &to, 1, type);
    CHECK(to.whole == -2 && to.complex_parts[1] == -2 && to.real == 1.5L);
    CHECK_ERROR(MPI_Pack_external_size("other", 1, type, &size), MPI_ERR_UNSUPPORTED_DATAREP);
    MPI_Type_free(&type);
}

static void lookups(void) {
    MPI_Datatype type, again;
    int size;
    MPI_Type_match_size(MPI_TYPECLASS_REAL, 16, &type);
    CHECK(type == MPI_REAL16);
    MPI_Type_get_value_index(MPI_DOUBLE, MPI_INT, &type);
    CHECK(type == MPI_DOUBLE_INT);
    MPI_Type_get_value_index(MPI_CHAR, MPI_DOUBLE, &type);
    CHECK(type == MPI_DATATYPE_NULL);
    MPI_Type_create_f90_real(10, MPI_UNDEFINED, &type);
    MPI_Type_create_f90_real(10, MPI_UNDEFINED, &again);
    MPI_Type_size(type, &size);
    CHECK(type == again && size == 8);
    CHECK_ERROR(MPI_Type_free(&type), MPI_ERR_TYPE);
    CHECK_ERROR(MPI_Type_create_f90_integer(39, &type), MPI_ERR_ARG);
}

static void bad_arguments(void) {
    MPI_Datatype type = MPI_INT, stale;
    CHECK_ERROR(MPI_Type_free(&type), MPI_ERR_TYPE);
    CHECK_ERROR(MPI_Type_contiguous(-1, MPI_INT, &type), MPI_ERR_COUNT);
    CHECK_ERROR(MPI_Type_indexed(0, NULL, NULL, MPI_DATATYPE_NULL, &type), MPI_ERR_TYPE);
    CHECK_ERROR(MPI_Type_indexed(1, (int[]){-1}, (int[]){0}, MPI_INT, &type), MPI_ERR_ARG);
    CHECK_ERROR(MPI_Type_create_subarray(1, (int[]){4}, (int[]){3}, (int[]){2}, MPI_ORDER_C,
                                         MPI_INT, &type),
                MPI_ERR_ARG);
    MPI_Type_contiguous(2, MPI_INT, &type);
    stale = type;
    MPI_Type_free(&type);
    CHECK_ERROR(MPI_Type_commit(&stale), MPI_ERR_TYPE);
}

int main(void) {
    test_start();
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    contents_outlive_their_handles();
    large_counts();
    nesting_is_limited();
    packing();
    external32();
    lookups();
    bad_arguments();
    return test_finish();
}

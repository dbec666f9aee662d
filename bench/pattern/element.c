#include "element.h"

#include "../common/job.h"

#include <string.h>

const choice reductions[REDUCTIONS] = {
    [SUM] = {"sum", "MPI_SUM, the default"},
    [MAX] = {"max", "MPI_MAX"},
    [MIN] = {"min", "MPI_MIN"},
    [BXOR] = {"bxor", "MPI_BXOR"},
    [REPLACE] = {"replace", "MPI_REPLACE"},
    [NO_OP] = {"no-op", "MPI_NO_OP, for the operations that fetch"},
};

MPI_Op reduction_op(reduction r) {
    const MPI_Op ops[REDUCTIONS] = {
        [SUM] = MPI_SUM,   [MAX] = MPI_MAX,         [MIN] = MPI_MIN,
        [BXOR] = MPI_BXOR, [REPLACE] = MPI_REPLACE, [NO_OP] = MPI_NO_OP};
    return ops[r];
}

// ---- Numbers

// `bits` is the signed integer of the same size. Halving it leaves room for one sum.
#define DEFINE_NUMBER(type, bits)                                                                  \
    static void make_##type(void *memory, size_t count) {                                          \
        for (char *at = memory; count--; at += sizeof(type)) {                                     \
            bits random;                                                                           \
            memcpy(&random, at, sizeof random);                                                    \
            type number = (type)(random >> 1);                                                     \
            memcpy(at, &number, sizeof number);                                                    \
        }                                                                                          \
    }                                                                                              \
    static void reduce_##type(reduction r, void *into, const void *from, size_t count) {           \
        for (size_t i = 0; i < count; i++) {                                                       \
            type old = ((const type *)into)[i], sent = ((const type *)from)[i];                    \
            if (r == SUM) ((type *)into)[i] = (type)(old + sent);                                  \
            if (r == MAX ? sent > old : r == MIN && sent < old) ((type *)into)[i] = sent;          \
        }                                                                                          \
    }

DEFINE_NUMBER(int8_t, int8_t)
DEFINE_NUMBER(short, short)
DEFINE_NUMBER(int, int)
DEFINE_NUMBER(int64_t, int64_t)
DEFINE_NUMBER(float, int32_t)
DEFINE_NUMBER(double, int64_t)

static void make_complex(void *memory, size_t count) { make_double(memory, 2 * count); }

static void reduce_complex(reduction r, void *into, const void *from, size_t count) {
    reduce_double(r, into, from, 2 * count);
}

// ---- A record, with padding inside it and at its end

typedef struct {
    int id;
    double position[2];
    char flags[3];
} record;

static MPI_Datatype record_type_create(void) {
    int lengths[] = {1, 2, 3};
    MPI_Aint offsets[] = {offsetof(record, id), offsetof(record, position),
                          offsetof(record, flags)};
    MPI_Datatype types[] = {MPI_INT, MPI_DOUBLE, MPI_CHAR}, members, padded;
    MPI_Type_create_struct(LENGTH(lengths), lengths, offsets, types, &members);
    MPI_Type_create_resized(members, 0, sizeof(record), &padded);
    MPI_Type_free(&members);
    MPI_Type_commit(&padded);
    return padded;
}

static void copy_records(record *into, const record *from, size_t count) {
    for (; count--; into++, from++) {
        memcpy(&into->id, &from->id, sizeof into->id);
        memcpy(into->position, from->position, sizeof into->position);
        memcpy(into->flags, from->flags, sizeof into->flags);
    }
}

// ---- Any element

#define NUMBER(type, datatype) sizeof(type), datatype, make_##type, reduce_##type

const element elements[ELEMENTS] = {
    [INT8] = {{"int8", "MPI_INT8_T"}, INTEGER, NUMBER(int8_t, MPI_INT8_T)},
    [SHORT] = {{"short", "MPI_SHORT"}, INTEGER, NUMBER(short, MPI_SHORT)},
    [INT] = {{"int", "MPI_INT"}, INTEGER, NUMBER(int, MPI_INT)},
    [INT64] = {{"int64", "MPI_INT64_T"}, INTEGER, NUMBER(int64_t, MPI_INT64_T)},
    [FLOAT] = {{"float", "MPI_FLOAT"}, REAL, NUMBER(float, MPI_FLOAT)},
    [DOUBLE] = {{"double", "MPI_DOUBLE"}, REAL, NUMBER(double, MPI_DOUBLE)},
    [DOUBLE_COMPLEX] = {{"complex", "MPI_C_DOUBLE_COMPLEX"},
                        COMPLEX,
                        2 * sizeof(double),
                        MPI_C_DOUBLE_COMPLEX,
                        make_complex,
                        reduce_complex},
    [RECORD] = {{"record", "a struct of an int, two doubles and three chars; for put and get"},
                MIXED,
                sizeof(record)},
};

bool element_allows(const element *e, reduction r) {
    if (r == BXOR) return e->kind == INTEGER;
    return e->kind >= (r == MAX || r == MIN ? REAL : COMPLEX);
}

MPI_Datatype element_type_create(const element *e) {
    return e->kind == MIXED ? record_type_create() : e->predefined;
}

void element_type_free(const element *e, MPI_Datatype type) {
    if (e->kind == MIXED) MPI_Type_free(&type);
}

void element_fill(const element *e, void *memory, size_t bytes, word seed) {
    word *words = memory, first = scramble(seed);
    for (size_t i = 0; i < bytes / sizeof *words; i++) words[i] = scramble(first + i);
    if (e->make_numbers) e->make_numbers(memory, bytes / e->extent);
}

static void xor_bytes(unsigned char *into, const unsigned char *from, size_t count) {
    while (count--) *into++ ^= *from++;
}

void element_combine(const element *e, reduction r, void *into, const void *from, size_t count) {
    if (e->kind == MIXED)
        copy_records(into, from, count);
    else if (r == REPLACE)
        memcpy(into, from, count * e->extent);
    else if (r == BXOR)
        xor_bytes(into, from, count * e->extent);
    else if (r != NO_OP)
        e->reduce(r, into, from, count);
}

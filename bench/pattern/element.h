// The types of element that a pattern moves, and plain C that does to them what MPI should.
#ifndef BENCH_ELEMENT_H
#define BENCH_ELEMENT_H

#include "../common/choices.h"
#include "../common/data.h"

typedef enum { SUM, MAX, MIN, BXOR, REPLACE, NO_OP, REDUCTIONS } reduction;
extern const choice reductions[REDUCTIONS];

MPI_Op reduction_op(reduction r);

// Each kind allows the reductions of the kinds before it.
typedef enum { MIXED, COMPLEX, REAL, INTEGER } element_kind;

typedef struct {
    choice label;
    element_kind kind;
    size_t extent;
    MPI_Datatype predefined; // unless it is MIXED
    // Turns random bits into numbers that can be added without overflow.
    void (*make_numbers)(void *elements, size_t count);
    void (*reduce)(reduction r, void *into, const void *from, size_t count);
} element;

enum { INT8, SHORT, INT, INT64, FLOAT, DOUBLE, DOUBLE_COMPLEX, RECORD, ELEMENTS };
extern const element elements[ELEMENTS];

// Whether MPI lets an accumulate apply the reduction to the element.
bool element_allows(const element *e, reduction r);

// Committed. Give it to element_type_free.
MPI_Datatype element_type_create(const element *e);
void element_type_free(const element *e, MPI_Datatype type);

// Values that depend only on the seed. `bytes` is a multiple of a cache line.
void element_fill(const element *e, void *memory, size_t bytes, word seed);
// Combines `count` adjacent elements. The padding of a record stays as it is.
void element_combine(const element *e, reduction r, void *into, const void *from, size_t count);

#endif

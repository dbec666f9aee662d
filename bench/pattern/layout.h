// Where the elements of one call lie in memory. Each shape is described twice: as a plain list of
// blocks, which the check follows, and as the datatype that a program would build for it.
#ifndef BENCH_LAYOUT_H
#define BENCH_LAYOUT_H

#include "../common/choices.h"

#include <mpi.h>

#include <stddef.h>

typedef struct layout layout;

enum { MOST_PARAMETERS = 2 };

typedef struct {
    choice label;
    int parameter_count;
    // Lists the blocks, or complains that the parameters do not suit the number of elements.
    bool (*list_blocks)(layout *l);
    // Returns how many of the new, uncommitted type hold the elements. NULL if none is needed.
    int (*create_type)(const layout *l, MPI_Datatype element, MPI_Datatype *type);
} layout_shape;

// The first is contiguous.
extern const layout_shape shapes[];
extern const int shape_count;

// All numbers are in elements.
struct layout {
    const layout_shape *shape;
    int parameters[MOST_PARAMETERS];
    // The rest is set by layout_place.
    int elements;
    int blocks, *starts, *lengths; // in the order of the transfer
    size_t span;                   // to the end of the last block in memory
};

// Returns false after a complaint. Either way, layout_free must follow.
bool layout_place(layout *l, int elements);
void layout_free(layout *l);

// A buffer as an MPI call describes it.
typedef struct {
    int count;
    MPI_Datatype type;
} typed_count;

// Committed, and to be given to layout_type_free.
typed_count layout_type_create(const layout *l, MPI_Datatype element);
void layout_type_free(const layout *l, typed_count t);

// Puts numbers in an order that looks random, and is the same in every run.
void shuffle(int *numbers, int count);

#endif

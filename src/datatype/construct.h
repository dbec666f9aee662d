// Building derived types. A new type is uncommitted, has one reference, and holds references to
// the types that it is made of.
#ifndef FS_DATATYPE_CONSTRUCT_H
#define FS_DATATYPE_CONSTRUCT_H

#include "datatype/listing.h"

// Bounds the recursion of every walk. A constructor adds one level; a vector, and each dimension
// of an array, adds at most two.
enum { FS_DATATYPE_MAX_DEPTH = 256 };

// The arguments that a type was made from, as MPI_Type_get_contents returns them. One block from
// malloc, which the type frees. It holds a reference to each of its types.
typedef struct fs_recipe {
    int combiner;
    MPI_Datatype permanent; // the one handle of a type that counts as predefined, or NULL
    size_t int_count, address_count, large_count, type_count;
    int *ints;
    MPI_Aint *addresses;
    MPI_Count *larges;
    fs_datatype **types;
} fs_recipe;

// Takes `parts`, which is from malloc, even when it fails. Parts may be empty.
int fs_datatype_compose(fs_part *parts, size_t count, fs_datatype **out);
// The same, with the extent padded as that of a C structure would be.
int fs_datatype_struct(fs_part *parts, size_t count, fs_datatype **out);

// Takes the listing's numbers, even when it fails.
int fs_datatype_listed(const fs_listing *listing, fs_datatype **out);

int fs_datatype_contiguous(size_t count, fs_datatype *element, fs_datatype **out);
// `count` blocks of `length` elements, `stride` bytes apart.
int fs_datatype_vector(size_t count, size_t length, ptrdiff_t stride, fs_datatype *element,
                       fs_datatype **out);
int fs_datatype_resized(fs_datatype *old, ptrdiff_t lb, ptrdiff_t extent, fs_datatype **out);

// The indices that are selected from one dimension of an array: from `start`, the first `block` of
// every `period` (> 0), as far as `size`.
typedef struct {
    size_t size, start, block, period;
} fs_slice;

// A selection from an array, with the bounds of the whole. The first dimension varies fastest.
int fs_datatype_array(const fs_slice *slices, size_t dimensions, fs_datatype *element,
                      fs_datatype **out);

int fs_datatype_too_large(void) __attribute__((cold));

// `count` times `unit`, for displacements that are given in elements.
static inline int fs_datatype_scale(MPI_Count count, ptrdiff_t unit, ptrdiff_t *out) {
    return __builtin_mul_overflow(count, unit, out) ? fs_datatype_too_large() : MPI_SUCCESS;
}

#endif

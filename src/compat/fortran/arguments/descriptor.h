// How gfortran, since version 8, passes an array of any type and rank to a procedure that is not
// BIND(C). The procedures of mpi_f08 are not, in MPICH's module or in ours, since a profiler must
// be able to replace them by the names that the standard gives them.
#ifndef FS_COMPAT_FORTRAN_ARGUMENTS_DESCRIPTOR_H
#define FS_COMPAT_FORTRAN_ARGUMENTS_DESCRIPTOR_H

#include <stddef.h>

enum { FS_FORTRAN_MAX_RANK = 15 };

typedef struct {
    void *first; // element
    size_t offset;
    size_t element_bytes;
    int version;
    signed char rank, type;
    short attribute;
    ptrdiff_t span; // the bytes that a stride counts in; not set for a scalar
    struct {
        ptrdiff_t stride, lower_bound, upper_bound;
    } dimensions[];
} fs_descriptor;

#endif

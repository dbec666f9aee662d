// The procedures inside MPICH's module mpi, under the names that gfortran gives them.
#include "compat/export.h"
#include "core/base.h"

#include <mpi.h>

// MPI_Sizeof has one for a scalar and one for an array of each type.
#define SIZEOF(type, bytes)                                                                        \
    static void size_of_##type(FS_UNUSED const void *x, int *size, int *ierror) {                  \
        *size = bytes;                                                                             \
        *ierror = MPI_SUCCESS;                                                                     \
    }                                                                                              \
    FS_EXPORT_AS(__mpi_sizeofs_MOD_mpi_sizeof_##type, size_of_##type);                             \
    FS_EXPORT_AS(__mpi_sizeofs_MOD_mpi_sizeof_##type##v, size_of_##type)

SIZEOF(ch1, 1);
SIZEOF(cx8, 8);
SIZEOF(cx16, 16);
SIZEOF(i1, 1);
SIZEOF(i2, 2);
SIZEOF(i4, 4);
SIZEOF(i8, 8);
SIZEOF(l4, 4);
SIZEOF(r4, 4);
SIZEOF(r8, 8);
// MPICH 4.0's names for the default kinds.
SIZEOF(ch, 1);
SIZEOF(cx, 8);
SIZEOF(d, 8);
SIZEOF(i, 4);
SIZEOF(l, 4);
SIZEOF(r, 4);

// The operators of TYPE(MPI_Comm) and its kin, each of which holds one integer.
static int equal(const int *left, const int *right) { return *left == *right; }
static int unequal(const int *left, const int *right) { return *left != *right; }

#define OPERATORS(type)                                                                            \
    FS_EXPORT_AS(__mpi_constants_MOD_##type##eq, equal);                                           \
    FS_EXPORT_AS(__mpi_constants_MOD_##type##neq, unequal)

OPERATORS(comm);
OPERATORS(datatype);
OPERATORS(errhandler);
OPERATORS(file);
OPERATORS(group);
OPERATORS(info);
OPERATORS(message);
OPERATORS(op);
OPERATORS(request);
OPERATORS(session);
OPERATORS(win);

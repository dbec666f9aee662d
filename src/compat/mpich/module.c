// The procedures inside MPICH's modules mpi and mpi_f08, under the names that gfortran gives them.
#include "compat/fortran/arguments/descriptor.h"
#include "compat/fortran/fortran.h"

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

// In mpi_f08, it has one for each type, of any rank.
static void size_of_element(const fs_descriptor *x, int *size, int *ierror) {
    *size = (int)x->element_bytes;
    fs_fortran_return(ierror, MPI_SUCCESS);
}

#define OF_TYPES(name, function) FS_EXPORT_AS(__mpi_f08_types_MOD_##name, function)
OF_TYPES(mpi_sizeof_character, size_of_element);
OF_TYPES(mpi_sizeof_logical, size_of_element);
OF_TYPES(mpi_sizeof_xcomplex32, size_of_element);
OF_TYPES(mpi_sizeof_xcomplex64, size_of_element);
OF_TYPES(mpi_sizeof_xcomplex128, size_of_element);
OF_TYPES(mpi_sizeof_xint8, size_of_element);
OF_TYPES(mpi_sizeof_xint16, size_of_element);
OF_TYPES(mpi_sizeof_xint32, size_of_element);
OF_TYPES(mpi_sizeof_xint64, size_of_element);
OF_TYPES(mpi_sizeof_xreal32, size_of_element);
OF_TYPES(mpi_sizeof_xreal64, size_of_element);
OF_TYPES(mpi_sizeof_xreal128, size_of_element);

// TYPE(MPI_Comm) and its kin each hold one integer, and mpi_f08 compares them with integers too.
static int equal(const int *left, const int *right) { return *left == *right; }
static int unequal(const int *left, const int *right) { return *left != *right; }
static int same_number(int handle) { return handle; }

#define HANDLE_TYPE(prefix, type)                                                                  \
    FS_EXPORT_AS(__mpi_constants_MOD_##type##eq, equal);                                           \
    FS_EXPORT_AS(__mpi_constants_MOD_##type##neq, unequal);                                        \
    OF_TYPES(prefix##_##type##_eq, equal);                                                         \
    OF_TYPES(prefix##_##type##_f08_eq_f, equal);                                                   \
    OF_TYPES(prefix##_##type##_f_eq_f08, equal);                                                   \
    OF_TYPES(prefix##_##type##_neq, unequal);                                                      \
    OF_TYPES(prefix##_##type##_f08_neq_f, unequal);                                                \
    OF_TYPES(prefix##_##type##_f_neq_f08, unequal);                                                \
    OF_TYPES(prefix##_##type##_c2f, same_number);                                                  \
    OF_TYPES(prefix##_##type##_f2c, same_number)

HANDLE_TYPE(mpi, comm);
HANDLE_TYPE(mpi, datatype);
HANDLE_TYPE(mpi, errhandler);
HANDLE_TYPE(mpi, file);
HANDLE_TYPE(mpi, group);
HANDLE_TYPE(mpi, info);
HANDLE_TYPE(mpi, message);
HANDLE_TYPE(mpi, op);
HANDLE_TYPE(mpi, request);
HANDLE_TYPE(mpi, session);
HANDLE_TYPE(mpi, win);
HANDLE_TYPE(mpix, stream);

// All forms of a status have one layout.
static void assign_status(int *to, const int *from) {
    memmove(to, from, FS_MPICH_STATUS_INTS * sizeof *to);
}

static void convert_status(const int *from, int *to, int *ierror) {
    assign_status(to, from);
    fs_fortran_return(ierror, MPI_SUCCESS);
}

OF_TYPES(mpi_status_c_assign_f08, assign_status);
OF_TYPES(mpi_status_f08_assign_c, assign_status);

#define STATUS_CONVERSION(name)                                                                    \
    OF_TYPES(mpi_status_##name, convert_status);                                                   \
    OF_TYPES(pmpi_status_##name, convert_status)

STATUS_CONVERSION(c2f08);
STATUS_CONVERSION(f082c);
STATUS_CONVERSION(f082f);
STATUS_CONVERSION(f2f08);

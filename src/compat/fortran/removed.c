// The subroutines that MPI 3.0 removed, which old programs still call. Addresses are INTEGERs.
#include "compat/fortran/fortran.h"

FS_FORTRAN(errhandler_create, fs_callback *function, int *errhandler, int *ierror) {
    *ierror = FS_C(Comm_create_errhandler)(function, errhandler);
}

FS_FORTRAN(errhandler_get, const int *comm, int *errhandler, int *ierror) {
    *ierror = FS_C(Comm_get_errhandler)(*comm, errhandler);
}

FS_FORTRAN(errhandler_set, const int *comm, const int *errhandler, int *ierror) {
    *ierror = FS_C(Comm_set_errhandler)(*comm, *errhandler);
}

// The low half of the address: the difference of two within 2 GiB is still right.
FS_FORTRAN(address, void *location, int *address, int *ierror) {
    *address = (int)(intptr_t)fs_fortran_buffer(location);
    *ierror = MPI_SUCCESS;
}

static MPI_Aint *widen(const int *offsets, int count, fs_scratch *room) {
    MPI_Aint *wide = fs_scratch_take(room, count, sizeof *wide);
    for (int i = 0; i < count; i++) wide[i] = offsets[i];
    return wide;
}

FS_FORTRAN(type_hvector, const int *count, const int *length, const int *stride, const int *oldtype,
           int *newtype, int *ierror) {
    *ierror = FS_C(Type_create_hvector)(*count, *length, *stride, *oldtype, newtype);
}

FS_FORTRAN(type_hindexed, const int *count, const int *lengths, const int *offsets,
           const int *oldtype, int *newtype, int *ierror) {
    fs_scratch room;
    *ierror = FS_C(Type_create_hindexed)(*count, lengths, widen(offsets, *count, &room), *oldtype,
                                         newtype);
    fs_scratch_release(&room);
}

FS_FORTRAN(type_struct, const int *count, const int *lengths, const int *offsets, const int *types,
           int *newtype, int *ierror) {
    fs_scratch room;
    *ierror =
        FS_C(Type_create_struct)(*count, lengths, widen(offsets, *count, &room), types, newtype);
    fs_scratch_release(&room);
}

#define BOUND(name, value)                                                                         \
    FS_FORTRAN(name, const int *datatype, int *result, int *ierror) {                              \
        MPI_Aint lower, extent;                                                                    \
        *ierror = FS_C(Type_get_extent)(*datatype, &lower, &extent);                               \
        if (*ierror == MPI_SUCCESS)                                                                \
            *result = (value) == (int)(value) ? (int)(value) : MPI_UNDEFINED;                      \
    }

BOUND(type_extent, extent)
BOUND(type_lb, lower)
BOUND(type_ub, lower + extent)

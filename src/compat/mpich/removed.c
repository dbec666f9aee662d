// The functions that MPI 3.0 removed, and MPICH kept.
#include "compat/calls.h"

FS_COMPAT(Address, void *location, MPI_Aint *address) {
    return fs_compat_Get_address(location, address);
}

FS_COMPAT(Errhandler_create, fs_callback *function, int *errhandler) {
    return fs_compat_Comm_create_errhandler(function, errhandler);
}

FS_COMPAT(Errhandler_get, int comm, int *errhandler) {
    return fs_compat_Comm_get_errhandler(comm, errhandler);
}

FS_COMPAT(Errhandler_set, int comm, int errhandler) {
    return fs_compat_Comm_set_errhandler(comm, errhandler);
}

FS_COMPAT(Type_hvector, int count, int length, MPI_Aint stride, int oldtype, int *newtype) {
    return fs_compat_Type_create_hvector(count, length, stride, oldtype, newtype);
}

FS_COMPAT(Type_hindexed, int count, int *lengths, MPI_Aint *offsets, int oldtype, int *newtype) {
    return fs_compat_Type_create_hindexed(count, lengths, offsets, oldtype, newtype);
}

FS_COMPAT(Type_struct, int count, int *lengths, MPI_Aint *offsets, int *types, int *newtype) {
    return fs_compat_Type_create_struct(count, lengths, offsets, types, newtype);
}

FS_COMPAT(Type_extent, int datatype, MPI_Aint *extent) {
    return fs_compat_Type_get_extent(datatype, &(MPI_Aint){0}, extent);
}

FS_COMPAT(Type_lb, int datatype, MPI_Aint *lower) {
    return fs_compat_Type_get_extent(datatype, lower, &(MPI_Aint){0});
}

FS_COMPAT(Type_ub, int datatype, MPI_Aint *upper) {
    MPI_Aint lower;
    int code = fs_compat_Type_get_extent(datatype, &lower, upper);
    if (code == MPI_SUCCESS) *upper += lower;
    return code;
}

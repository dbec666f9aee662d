// Conversions between C and Fortran, which in MPICH agree on every handle and on a status.
#include "compat/calls.h"

#include <string.h>

#define CONVERSIONS(Object, Handle)                                                                \
    FS_COMPAT(Object##_c2f, Handle handle) { return (int)handle; }                                 \
    FS_COMPAT(Object##_toint, Handle handle) { return (int)handle; }                               \
    FS_COMPAT_RETURNING(Handle, Object##_f2c, int number) { return number; }                       \
    FS_COMPAT_RETURNING(Handle, Object##_fromint, int number) { return number; }

CONVERSIONS(Comm, int)
CONVERSIONS(Errhandler, int)
CONVERSIONS(File, fs_file_handle)
CONVERSIONS(Group, int)
CONVERSIONS(Info, int)
CONVERSIONS(Message, int)
CONVERSIONS(Op, int)
CONVERSIONS(Request, int)
CONVERSIONS(Session, int)
CONVERSIONS(Type, int)
CONVERSIONS(Win, int)

// Asking for the tag raises the error for a status that is missing or ignored.
static int copy_status(const int *from, int *to) {
    int tag, code = fs_compat_Status_get_tag(from, &tag);
    if (code == MPI_SUCCESS) code = fs_compat_Status_get_tag(to, &tag);
    if (code == MPI_SUCCESS) memmove(to, from, FS_MPICH_STATUS_INTS * sizeof *to);
    return code;
}

#define STATUS_CONVERSION(name)                                                                    \
    FS_COMPAT(Status_##name, const int *from, int *to) { return copy_status(from, to); }

STATUS_CONVERSION(c2f)
STATUS_CONVERSION(c2f08)
STATUS_CONVERSION(f082c)
STATUS_CONVERSION(f082f)
STATUS_CONVERSION(f2c)
STATUS_CONVERSION(f2f08)

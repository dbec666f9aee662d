// Entry points that have no counterpart of the same shape in C.
#include "compat/fortran/fortran.h"

FS_FORTRAN(pcontrol, const int *level) { fs_compat_Pcontrol(*level); }

// Its whole effect is that the compiler cannot see what it does to the buffer.
FS_FORTRAN(f_sync_reg, FS_UNUSED void *buffer) {}

// Only ever passed to MPI_Register_datarep, to mean that there is no function.
FS_FORTRAN(conversion_fn_null, void) {}

// Entry points that have no counterpart of the same shape in C.
#include "compat/fortran/fortran.h"

FS_FORTRAN(pcontrol, const int *level) { FS_C(Pcontrol)(*level); }

FS_FORTRAN(pcontrol_f08, const int *level, int *ierror) {
    fs_fortran_return(ierror, FS_C(Pcontrol)(*level));
}

// Its whole effect is that the compiler cannot see what it does to the buffer.
FS_FORTRAN(f_sync_reg, FS_UNUSED void *buffer) {}

FS_FORTRAN(f_sync_reg_f08ts, FS_UNUSED void *buffer, int *ierror) {
    fs_fortran_return(ierror, MPI_SUCCESS);
}

// Only ever passed to MPI_Register_datarep, to mean that there is no function.
FS_FORTRAN(conversion_fn_null, void) {}
FS_FORTRAN(conversion_fn_null_c, void) {}

// Both forms of a status have one layout.
static void copy_status(const int *from, int *to, int *ierror) {
    memmove(to, from,
            (fs_dialect.is_standard ? MPI_F_STATUS_SIZE : FS_MPICH_STATUS_INTS) * sizeof *to);
    fs_fortran_return(ierror, MPI_SUCCESS);
}
FS_FORTRAN_EXPORT(mpi_status_f082f, copy_status);
FS_FORTRAN_EXPORT(mpi_status_f082f_f08, copy_status);
FS_FORTRAN_EXPORT(mpi_status_f2f08, copy_status);
FS_FORTRAN_EXPORT(mpi_status_f2f08_f08, copy_status);

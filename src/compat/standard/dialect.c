// The standard ABI's own values, for Fortran programs that mpifort built: nothing to translate.
#include "compat/dialect.h"

#include "compat/fortran/arguments/sentinels.h"

// The module mpi_f08 defines these.
extern FS_VISIBLE int farside_f08_bottom, farside_f08_in_place, farside_f08_buffer_automatic,
    farside_f08_unweighted[], farside_f08_weights_empty[];
extern FS_VISIBLE MPI_F08_status farside_f08_status_ignore, farside_f08_statuses_ignore[];

const struct fs_dialect fs_dialect = {
    .last_error_code = MPI_ERR_LASTCODE,
    .is_standard = true,
    .in_place = MPI_IN_PLACE,
    .buffer_automatic = MPI_BUFFER_AUTOMATIC,
    .status_ignore = MPI_STATUS_IGNORE,
    .f08 = {&farside_f08_bottom, &farside_f08_in_place, farside_f08_unweighted,
            farside_f08_weights_empty, &farside_f08_status_ignore, farside_f08_statuses_ignore,
            &farside_f08_buffer_automatic},
};

FS_DEFINE_COMMON_BLOCKS(MPI_F_STATUS_SIZE);

__attribute__((constructor)) static void tell_c_of_sentinels(void) {
    MPI_F_STATUS_IGNORE = FS_FORTRAN_STATUS_IGNORE;
    MPI_F_STATUSES_IGNORE = FS_FORTRAN_STATUSES_IGNORE;
    MPI_F08_STATUS_IGNORE = &farside_f08_status_ignore;
    MPI_F08_STATUSES_IGNORE = farside_f08_statuses_ignore;
}

// The standard ABI's own values, for Fortran programs that mpifort built: nothing to translate.
#include "compat/dialect.h"

#include "compat/fortran/sentinels.h"

const struct fs_dialect fs_dialect = {.last_error_code = MPI_ERR_LASTCODE, .is_standard = true};

FS_DEFINE_COMMON_BLOCKS(MPI_F_STATUS_SIZE);

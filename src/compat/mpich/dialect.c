// MPICH's binary interface: its constants, and the variables that its headers declare.
#include "compat/dialect.h"

#include "compat/fortran/sentinels.h"
#include "compat/status.h"

enum { LAST_ERROR_CODE = 0x3fffffff };

// Handles and keys that the user made cross unchanged, so no predefined one may look like one.
#define HANDLE(family, name, value)                                                                \
    _Static_assert((value) >> FS_HANDLE_SERIAL_BITS != FS_KIND_##family, #name " is ambiguous");
#define KEY HANDLE
#define CONSTANT(family, name, value)
#include "compat/mpich/constants.def"
#undef HANDLE
#undef KEY
#undef CONSTANT

// Two entries in one slot: FS_DICTIONARY_SLOT needs another multiplier.
#pragma GCC diagnostic error "-Woverride-init"
#define ENTRY(family, from, to)                                                                    \
    [FS_FAMILY_##family][FS_DICTIONARY_SLOT((intptr_t)(from))] = {(int)(intptr_t)(from),           \
                                                                  (int)(intptr_t)(to)},
#define HANDLE CONSTANT

// clang-format off
const struct fs_dialect fs_dialect = {
    .inward = {
#define CONSTANT(family, name, value) ENTRY(family, value, name)
// In MPICH's Fortran, a predefined key is one more than in C.
#define KEY(family, name, value) ENTRY(family, value, name) ENTRY(family, (value) + 1, name)
#include "compat/mpich/constants.def"
#undef CONSTANT
#undef KEY
        // These are special only to the library. They must be refused, not misread.
        ENTRY(RANK, MPI_ROOT, MPI_UNDEFINED)
        ENTRY(TAG, MPI_ANY_TAG, MPI_UNDEFINED)
        ENTRY(DARG, MPI_DISTRIBUTE_DFLT_DARG, -MPI_DISTRIBUTE_DFLT_DARG)
        ENTRY(DISPLACEMENT, MPI_DISPLACEMENT_CURRENT, MPI_UNDEFINED)
    },
    .outward = {
#define CONSTANT(family, name, value) ENTRY(family, name, value)
#define KEY CONSTANT
#include "compat/mpich/constants.def"
    },
    .last_error_code = LAST_ERROR_CODE,
    .library_folder = "../..",
};
// clang-format on

FS_DEFINE_COMMON_BLOCKS(FS_MPICH_STATUS_INTS);

// MPICH's programs read these at run time, so they can hold the library's own values.
#define VARIABLE(name, value) FS_VISIBLE void *const fs_exported_##name __asm__(#name) = (value)
VARIABLE(MPI_UNWEIGHTED, MPI_UNWEIGHTED);
VARIABLE(MPI_WEIGHTS_EMPTY, MPI_WEIGHTS_EMPTY);
VARIABLE(MPI_T_PVAR_ALL_HANDLES, MPI_T_PVAR_ALL_HANDLES);
VARIABLE(MPI_F_STATUS_IGNORE, FS_FORTRAN_STATUS_IGNORE);
VARIABLE(MPI_F_STATUSES_IGNORE, FS_FORTRAN_STATUSES_IGNORE);
VARIABLE(MPI_F08_STATUS_IGNORE, FS_STATUS_IGNORE);
VARIABLE(MPI_F08_STATUSES_IGNORE, FS_STATUS_IGNORE);

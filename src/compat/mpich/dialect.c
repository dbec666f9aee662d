// MPICH's binary interface: its constants, and the variables that its headers declare.
#include "compat/dialect.h"

#include "compat/fortran/arguments/sentinels.h"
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

// The module mpi_f08's. A program has its own copies of those that it uses, which the dynamic
// linker prefers to these, so their sizes must be MPICH's.
#define SENTINEL(name, symbol, ints) FS_VISIBLE int fs_f08_##name[ints] __asm__(symbol)
#define OF_MODULE(name) "__mpi_f08_link_constants_MOD_mpi_" name
SENTINEL(bottom, "MPIR_F08_MPI_BOTTOM", 1);
SENTINEL(in_place, "MPIR_F08_MPI_IN_PLACE", 1);
SENTINEL(status_ignore, "MPIR_F08_MPI_STATUS_IGNORE_OBJ", FS_MPICH_STATUS_INTS);
SENTINEL(statuses_ignore, "MPIR_F08_MPI_STATUSES_IGNORE_OBJ", FS_MPICH_STATUS_INTS);
SENTINEL(buffer_automatic, OF_MODULE("buffer_automatic"), 1);
SENTINEL(errcodes_ignore, OF_MODULE("errcodes_ignore"), 1);
SENTINEL(unweighted, OF_MODULE("unweighted"), 1);
SENTINEL(weights_empty, OF_MODULE("weights_empty"), 1);
FS_VISIBLE char fs_f08_argv_null __asm__(OF_MODULE("argv_null"));
FS_VISIBLE char fs_f08_argvs_null __asm__(OF_MODULE("argvs_null"));
FS_VISIBLE char mpiprivc_[2]; // the same two in mpif.h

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
    .in_place = (void *)-1,
    .buffer_automatic = (void *)-2,
    .status_ignore = FS_STATUS_IGNORE,
    .f08 = {fs_f08_bottom, fs_f08_in_place, fs_f08_unweighted, fs_f08_weights_empty,
            fs_f08_status_ignore, fs_f08_statuses_ignore, fs_f08_buffer_automatic},
};
// clang-format on

FS_DEFINE_COMMON_BLOCKS(FS_MPICH_STATUS_INTS);

// MPICH's programs read these at run time, so they can hold the library's own values.
FS_EXPORT_POINTER(MPI_UNWEIGHTED, MPI_UNWEIGHTED);
FS_EXPORT_POINTER(MPI_WEIGHTS_EMPTY, MPI_WEIGHTS_EMPTY);
FS_EXPORT_POINTER(MPI_T_PVAR_ALL_HANDLES, MPI_T_PVAR_ALL_HANDLES);
FS_EXPORT_POINTER(MPI_F_STATUS_IGNORE, FS_FORTRAN_STATUS_IGNORE);
FS_EXPORT_POINTER(MPI_F_STATUSES_IGNORE, FS_FORTRAN_STATUSES_IGNORE);
FS_EXPORT_POINTER(MPI_F08_STATUS_IGNORE, fs_f08_status_ignore);
FS_EXPORT_POINTER(MPI_F08_STATUSES_IGNORE, fs_f08_statuses_ignore);

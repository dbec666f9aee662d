// Fortran has no special addresses, so its sentinels are variables in common blocks, and are known
// by where they are. The blocks are MPICH's, and our own mpif.h declares the same. The
// module mpi_f08 has variables of its own, which the dialect lists.
#ifndef FS_COMPAT_FORTRAN_ARGUMENTS_SENTINELS_H
#define FS_COMPAT_FORTRAN_ARGUMENTS_SENTINELS_H

#include "compat/dialect.h"
#include "compat/export.h"

#include <mpi.h>
#include <stddef.h>

// A program that uses a block has its own copy, which the dynamic linker prefers to these.
extern FS_VISIBLE int mpipriv1_[]; // MPI_BOTTOM, MPI_IN_PLACE, MPI_STATUS_IGNORE
extern FS_VISIBLE int mpipriv2_[]; // MPI_STATUSES_IGNORE, MPI_ERRCODES_IGNORE
extern FS_VISIBLE int mpifcmb5_[]; // MPI_UNWEIGHTED
extern FS_VISIBLE int mpifcmb9_[]; // MPI_WEIGHTS_EMPTY
extern FS_VISIBLE int mpifcmba_[]; // MPI_BUFFER_AUTOMATIC

#define FS_DEFINE_COMMON_BLOCKS(status_ints)                                                       \
    _Alignas(32) int mpipriv1_[2 + (status_ints)], mpipriv2_[(status_ints) + 1], mpifcmb5_[1],     \
        mpifcmb9_[1], mpifcmba_[1]

#define FS_FORTRAN_STATUS_IGNORE (&mpipriv1_[2])
#define FS_FORTRAN_STATUSES_IGNORE (&mpipriv2_[0])

// Each turns Fortran's sentinels into those of the dialect's C.

static inline void *fs_fortran_buffer(void *buffer) {
    if (buffer == &mpipriv1_[0]) return MPI_BOTTOM;
    if (buffer == &mpipriv1_[1]) return fs_dialect.in_place;
    return buffer == mpifcmba_ ? fs_dialect.buffer_automatic : buffer;
}

static inline void *fs_f08_buffer(void *buffer) {
    if (buffer == fs_dialect.f08.bottom) return MPI_BOTTOM;
    if (buffer == fs_dialect.f08.in_place) return fs_dialect.in_place;
    return buffer == fs_dialect.f08.buffer_automatic ? fs_dialect.buffer_automatic : buffer;
}

// The other way, for the address of a buffer that has been detached.
static inline void fs_f08_detached(void **buffer) {
    if (*buffer == fs_dialect.buffer_automatic) *buffer = fs_dialect.f08.buffer_automatic;
}

static inline int *fs_fortran_status(int *status) {
    bool is_ignored = status == FS_FORTRAN_STATUS_IGNORE || status == FS_FORTRAN_STATUSES_IGNORE ||
                      status == fs_dialect.f08.status_ignore ||
                      status == fs_dialect.f08.statuses_ignore;
    return is_ignored ? fs_dialect.status_ignore : status;
}

static inline int *fs_fortran_weights(int *weights) {
    if (weights == mpifcmb5_ || weights == fs_dialect.f08.unweighted) return MPI_UNWEIGHTED;
    return weights == mpifcmb9_ || weights == fs_dialect.f08.weights_empty ? MPI_WEIGHTS_EMPTY
                                                                           : weights;
}

#endif

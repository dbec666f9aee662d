// What the entry points for Fortran are made of. Fortran passes everything by
// reference, and the length of each string after all the other arguments.
#ifndef FS_COMPAT_FORTRAN_FORTRAN_H
#define FS_COMPAT_FORTRAN_FORTRAN_H

#include "compat/calls.h"
#include "compat/fortran/arguments/sentinels.h"
#include "compat/fortran/arguments/strings.h"

// Exports a function of this file as `symbol`, or as its profiling name, with the compiler's
// underscore. All of these names are in lower case.
#ifdef FS_PROFILED_ENTRIES
#define FS_FORTRAN_EXPORT(symbol, function) FS_EXPORT_AS(symbol##_, function)
#else
#define FS_FORTRAN_EXPORT(symbol, function) FS_EXPORT_AS(p##symbol##_, function)
#endif

// Each begins the definition of an entry point. The last serves the module mpi_f08 too.
#define FS_FORTRAN_AS(result, symbol, ...)                                                         \
    static result fortran_##symbol(__VA_ARGS__);                                                   \
    FS_FORTRAN_EXPORT(symbol, fortran_##symbol);                                                   \
    static result fortran_##symbol(__VA_ARGS__)
#define FS_FORTRAN(name, ...) FS_FORTRAN_AS(void, mpi_##name, __VA_ARGS__)
#define FS_FORTRAN_AND_F08(name, ...)                                                              \
    static void fortran_mpi_##name(__VA_ARGS__);                                                   \
    FS_FORTRAN_EXPORT(mpi_##name, fortran_mpi_##name);                                             \
    FS_FORTRAN_EXPORT(mpi_##name##_f08, fortran_mpi_##name);                                       \
    static void fortran_mpi_##name(__VA_ARGS__)

// In the module mpi_f08, the argument is optional.
static inline void fs_fortran_return(int *ierror, int code) {
    if (ierror) *ierror = code;
}

// Makes positions count from 1. MPI_UNDEFINED stays, as a position or as their count.
static inline void fs_fortran_positions(int *positions, int count) {
    for (int i = 0; i < count; i++) positions[i] += positions[i] != MPI_UNDEFINED;
}

#endif

// What the entry points of mpif.h and the module mpi are made of. Fortran passes everything by
// reference, and the length of each string after all the other arguments.
#ifndef FS_COMPAT_FORTRAN_FORTRAN_H
#define FS_COMPAT_FORTRAN_FORTRAN_H

#include "compat/calls.h"
#include "compat/fortran/sentinels.h"

// Exports a function of this file as mpi_name and pmpi_name, with the compiler's underscore.
#define FS_FORTRAN_EXPORT(name, function)                                                          \
    FS_EXPORT_AS(mpi_##name##_, function);                                                         \
    FS_EXPORT_AS(pmpi_##name##_, function)

// Begins the definition of an entry point. `name` is in lower case.
#define FS_FORTRAN_RETURNING(result, name, ...)                                                    \
    static result fortran_##name(__VA_ARGS__);                                                     \
    FS_FORTRAN_EXPORT(name, fortran_##name);                                                       \
    static result fortran_##name(__VA_ARGS__)
#define FS_FORTRAN(name, ...) FS_FORTRAN_RETURNING(void, name, __VA_ARGS__)

// Holds any string that the library returns.
typedef char fs_fortran_text[MPI_MAX_LIBRARY_VERSION_STRING];

// A C string, without the trailing blanks. Trimming drops the leading ones too.
const char *fs_fortran_string(const char *string, size_t length, fs_scratch *room);
const char *fs_fortran_trimmed(const char *string, size_t length, fs_scratch *room);
// Cuts `text` to the length, or pads it with blanks.
void fs_fortran_assign(const char *text, char *string, size_t length);

// Makes positions count from 1. MPI_UNDEFINED stays, as a position or as their count.
static inline void fs_fortran_positions(int *positions, int count) {
    for (int i = 0; i < count; i++) positions[i] += positions[i] != MPI_UNDEFINED;
}

#endif

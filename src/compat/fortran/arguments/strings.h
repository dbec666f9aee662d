// Fortran's strings, which have a length and no terminator.
#ifndef FS_COMPAT_FORTRAN_ARGUMENTS_STRINGS_H
#define FS_COMPAT_FORTRAN_ARGUMENTS_STRINGS_H

#include "compat/scratch.h"

#include <mpi.h>

// Holds any string that the library returns.
typedef char fs_fortran_text[MPI_MAX_LIBRARY_VERSION_STRING];

// A C string, without the trailing blanks. Trimming drops the leading ones too.
const char *fs_fortran_string(const char *string, size_t length, fs_scratch *room);
const char *fs_fortran_trimmed(const char *string, size_t length, fs_scratch *room);
// Cuts `text` to the length, or pads it with blanks.
void fs_fortran_assign(const char *text, char *string, size_t length);

#endif

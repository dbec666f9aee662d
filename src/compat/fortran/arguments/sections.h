// Array sections as the buffers of mpi_f08. A call treats a section as if its elements were side by
// side. Where they are not, the section becomes a datatype if it can, and is otherwise copied.
#ifndef FS_COMPAT_FORTRAN_ARGUMENTS_SECTIONS_H
#define FS_COMPAT_FORTRAN_ARGUMENTS_SECTIONS_H

#include "compat/fortran/arguments/descriptor.h"

#include <mpi.h>
#include <stdbool.h>

// What one call needs for its buffers. It starts as zeros.
typedef struct {
    struct fs_section_copies *copies;
    int datatypes[2], datatype_count;
    const char *fault; // if it is set, the call must be refused
} fs_sections;

// How a call uses a buffer. It cannot have a copy if nothing will tell when it is done with that.
enum { FS_SECTION_READ = 0, FS_SECTION_WRITTEN = 1, FS_SECTION_NO_COPY = 2 };

// Each returns the address to pass on. The last may change the count and the datatype too.
void *fs_section_start(const fs_descriptor *array);
void *fs_section_contiguous(fs_sections *call, const fs_descriptor *array);
void *fs_section_copied(fs_sections *call, const fs_descriptor *array, int use);
void *fs_section_typed(fs_sections *call, const fs_descriptor *array, int use, MPI_Count *count,
                       int *datatype);

// After the call, which returned `code`. `request` is the one that it makes, or NULL.
void fs_sections_end(fs_sections *call, int code, const int *request, bool is_persistent);

#endif

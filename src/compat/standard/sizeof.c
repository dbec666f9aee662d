// MPI_Sizeof of both modules, which pass a descriptor of its argument.
#include "compat/export.h"

#include <mpi.h>
#include <stddef.h>

// How the Fortran standard makes every CFI_cdesc_t begin.
typedef struct {
    void *base;
    size_t element_bytes;
} descriptor;

static void size_of(const descriptor *x, int *size, int *ierror) {
    *size = (int)x->element_bytes;
    if (ierror) *ierror = MPI_SUCCESS;
}
FS_EXPORT_AS(mpi_sizeof_descriptor, size_of);

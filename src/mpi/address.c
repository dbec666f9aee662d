#include "mpi/address.h"

// Linux gives a process no more unless it asks, and the fast paths' arithmetic relies on the bound.
#define MOST_BYTES ((size_t)1 << 47)

void fs_address_describe(int error_class, const char *name, const void *address) {
    if (!address)
        fs_error_describe(error_class, "%s is a null pointer", name);
    else
        fs_error_describe(error_class,
                          "%s is %p: MPI_IN_PLACE, or another value that is no address", name,
                          address);
}

// An MPI_Aint is signed, so a range may not cross the middle of the address space either.
int fs_address_check_range(int error_class, const void *start, size_t bytes) {
    intptr_t first = (intptr_t)start, last = (intptr_t)((uintptr_t)start + bytes - 1);
    if (bytes <= MOST_BYTES && (first < 0) == (last < 0) && fs_address_is_possible((uintptr_t)last))
        return MPI_SUCCESS;
    return fs_error(error_class, "%zu bytes at %p run past the end of the address space", bytes,
                    start);
}
